from scholarcat.release.public_report import *  # noqa: F403

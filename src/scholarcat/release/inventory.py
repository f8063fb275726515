from scholarcat.release.files import CHECKSUMS as CHECKSUMS

from scholarcat.release.files import download_name as download_name

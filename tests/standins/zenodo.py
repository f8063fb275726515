"""Zenodo, as far as it holds ROR's dump."""

import hashlib
import io
import json
import zipfile

from tests.standins.server import Response, StandIn

CONCEPT = "/api/records/6347574"


def ror_record(id, name, city="Lakeside", country="CH", kind="facility", acronym=None, **relatives):
    names = [{"value": name, "types": ["ror_display", "label"], "lang": "en"}]
    names += [{"value": acronym, "types": ["acronym"], "lang": None}] if acronym else []
    return {
        "id": id,
        "names": names,
        "status": "active",
        "types": [kind],
        "locations": [{"geonames_details": {"name": city, "country_code": country}}],
        "relationships": [{"type": type, "id": other} for type, other in relatives.items()],
    }


def ror_zip(*records):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("v2.1-ror-data.csv"), "id\n")
        archive.writestr(zipfile.ZipInfo("v2.1-ror-data.json"), json.dumps(records))
    return content.getvalue()


class ZenodoStandIn(StandIn):
    def __init__(self, clock=None):
        super().__init__(clock)
        self.releases = []

    def answer(self, request):
        if request.method != "GET" or request.query:
            self.breaches.append(f"{request.method} {request.target} is not in Zenodo's API")
        if request.path == CONCEPT and self.releases:
            newest = f"{self.url}/api/records/{len(self.releases)}"
            return Response(302, b"<p>Redirecting</p>", {"Location": newest})
        for number, content in enumerate(self.releases, 1):
            record, key = f"/api/records/{number}", f"v2.{number}-2026-01-01-ror-data.zip"
            link = f"{record}/files/{key}/content"
            if request.path == link:
                return Response(200, content, {"Content-Type": "application/octet-stream"})
            if request.path == record:
                file = {
                    "key": key,
                    "size": len(content),
                    "checksum": f"md5:{hashlib.md5(content).hexdigest()}",
                    "links": {"self": self.url + link},
                }
                return Response(200, {"id": number, "conceptrecid": "6347574", "files": [file]})
        return Response(404, {"status": 404, "message": "Not found."})

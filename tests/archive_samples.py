"""Small files of each source format, made in memory."""

import base64
import gzip
import io
import json
import tarfile
import zipfile
from email.message import EmailMessage

import polars as pl

DATE = "2024-05-01T10:00:00Z"


def html(n):
    return f"<html><body><h1>Page {n}</h1><p>Café number {n}</p></body></html>"


def url(n):
    return f"https://films.example/{n}"


def http(body, status="200 OK", headers=("Content-Type: text/html; charset=utf-8",)):
    return "\r\n".join((f"HTTP/1.1 {status}", *headers, "", "")).encode() + body


def record(target, block, kind="response", date=DATE, content_type="application/http; msgtype=response", **fields):
    """`fields` are more header fields, such as `Truncated` for `WARC-Truncated`."""
    more = "".join(f"WARC-{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    head = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {target}\r\nWARC-Date: {date}\r\n{more}"
        f"Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def records(count=3):
    return [record(url(n), http(html(n).encode())) for n in range(count)]


def arc(count=3):
    about = b"1 0 Sample\nURL IP-address Archive-date Content-type Archive-length\n"
    blocks = [("filedesc://sample.arc", about), *((url(n), http(html(n).encode())) for n in range(count))]
    return b"".join(f"{name} 192.0.2.1 20240501100000 text/html {len(b)}\n".encode() + b + b"\n" for name, b in blocks)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def har():
    def entry(n):
        text = base64.b64encode(html(n).encode()).decode() if n else html(n)
        content = {"mimeType": "text/html", "text": text, **({"encoding": "base64"} if n else {})}
        return {"startedDateTime": DATE, "request": {"url": url(n)}, "response": {"status": 200, "content": content}}

    return json.dumps({"log": {"entries": [entry(n) for n in range(3)]}}).encode()


def mhtml(count=3):
    message = EmailMessage()
    message["From"] = "<Saved by a browser>"
    for n in range(count):
        message.add_related(html(n), subtype="html", cte="quoted-printable", headers=[f"Content-Location: {url(n)}"])
    message.set_boundary("----parts----")
    return message.as_bytes()


def parquet():
    buffer = io.BytesIO()
    pl.DataFrame({"URL": [url(n) for n in range(3)], "html": [html(n) for n in range(3)]}).write_parquet(buffer)
    return buffer.getvalue()


def saved_pages():
    return {f"{n}.html": f'<link rel="canonical" href="{url(n)}">{html(n)}'.encode() for n in range(3)}


def every_format():
    """Pages 0 to 2, by file name."""
    warc = b"".join(records())
    by_record = b"".join(gzip.compress(one, mtime=0) for one in records())
    return {
        "a.warc": warc,
        "records.warc.gz": by_record,
        "a.arc": arc(),
        "a.wacz": zipped({"archive/data.warc.gz": by_record, "datapackage.json": b"{}", "pages/pages.jsonl": b"{}"}),
        "a.har": har(),
        "a.mhtml": mhtml(),
        "a.zip": zipped(saved_pages()),
        "a.tar": tarred(saved_pages()),
        "a.jsonl": "".join(json.dumps({"url": url(n), "html": html(n)}) + "\n" for n in range(3)).encode(),
        "a.parquet": parquet(),
    }

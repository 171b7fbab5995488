"""HAR files, as a browser saves them."""


def entry(url, method="GET", headers=None, body=None, *, sets=None, kind="xhr", status=200):
    sent = [{"name": name, "value": value} for name, value in (headers or {}).items()]
    request = {"method": method, "url": url, "headers": [{"name": ":path", "value": "/"}, *sent]}
    if body:
        request["postData"] = {"mimeType": "application/json", "text": body}
    answered = [{"name": "set-cookie", "value": sets}] if sets else []
    response = {"status": status, "headers": answered, "content": {"mimeType": "text/plain"}}
    return {"_resourceType": kind, "request": request, "response": response}


def har(*entries):
    return {"log": {"version": "1.2", "entries": list(entries)}}

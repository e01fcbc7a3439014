"""What a client written against one OpenAPI description would miss in another."""

LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minItems", "minLength")
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxItems", "maxLength")


def operations(description):
    """{(method, path): operation}, with references filled in."""

    def inlined(node):
        if isinstance(node, list):
            return list(map(inlined, node))
        if not isinstance(node, dict):
            return node
        target = description["components"]["schemas"][node["$ref"].rpartition("/")[2]] if "$ref" in node else {}
        return {key: inlined(value) for key, value in (target | node).items() if key != "$ref"}

    paths = description["paths"]
    return {(method, path): inlined(operation) for path in paths for method, operation in paths[path].items()}


def breaks(then, now):
    current = operations(now)
    for route, old in operations(then).items():
        if route in current:
            yield from _operation(old, current[route], " ".join(route))
        else:
            yield f"{' '.join(route)} is gone"


def _operation(old, new, where):
    yield from _schema(_parameters(old), _parameters(new), f"{where} parameters", sent=True)
    old_body, new_body = (entry.get("requestBody", {}) for entry in (old, new))
    if new_body.get("required") and not old_body.get("required"):
        yield f"{where} now needs a body"
    yield from _content(old_body, new_body, f"{where} body", sent=True)
    for code, response in old["responses"].items():
        if code in new["responses"]:
            yield from _content(response, new["responses"][code], f"{where} {code}", sent=False)
        else:
            yield f"{where} {code} is gone"


def _parameters(operation):
    named = {f"{entry['in']}:{entry['name']}": entry for entry in operation.get("parameters", [])}
    return {
        "properties": {name: item["schema"] for name, item in named.items()},
        "required": [name for name, item in named.items() if item.get("required")],
    }


def _content(old, new, where, sent):
    for media_type, described in old.get("content", {}).items():
        if media_type in new.get("content", {}):
            yield from _schema(described["schema"], new["content"][media_type]["schema"], where, sent)
        else:
            yield f"{where} is no longer {media_type}"


def _schema(old, new, where, sent):
    """sent: by the client. Then each old form must still be taken; else each new form must be one that it knows."""
    if not old and not sent:
        return
    if sent and "default" in old and old["default"] != new.get("default"):
        yield f"{where} has another default"
    olds, news = (entry.get("anyOf", [entry]) for entry in (old, new))
    for form in olds if sent else news:
        pairs = [(form, other) for other in news] if sent else [(other, form) for other in olds]
        yield from min((list(_form(*pair, where, sent)) for pair in pairs), key=len)
    if not sent and (fields := _fields(olds) - _fields(news)):
        yield f"{where} has lost {sorted(fields)}"


def _fields(forms):
    return {name for form in forms for name in form.get("properties", {})}


def _form(old, new, where, sent):
    if old.get("type") != new.get("type") or (not sent and "format" in old and old["format"] != new.get("format")):
        yield f"{where} has another type"
        return
    if "enum" in new and not set(old.get("enum", [] if not sent else [None])) <= set(new["enum"]):
        yield f"{where} has lost a value"
    old_required, new_required = (set(entry.get("required", [])) for entry in (old, new))
    for name in sorted(new_required - old_required if sent else old_required - new_required):
        yield f"{where}.{name} {'is now required' if sent else 'may be missing'}"
    for sign, limits in ((1, LOWER_LIMITS), (-1, UPPER_LIMITS)):
        for limit in limits:
            if sent and limit in new and (limit not in old or sign * new[limit] > sign * old[limit]):
                yield f"{where} has a tighter {limit}"
    if "items" in old:
        yield from _schema(old["items"], new.get("items", {}), f"{where}[]", sent)
    for name, field in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from _schema(field, new["properties"][name], f"{where}.{name}", sent)
        else:
            yield f"{where}.{name} is gone"


def missing_fields(schema, value, where):
    """The required fields that a real answer lacks."""
    if "anyOf" in schema:
        yield from min((list(missing_fields(form, value, where)) for form in schema["anyOf"]), key=len)
    elif isinstance(value, list):
        for item in value:
            yield from missing_fields(schema.get("items", {}), item, f"{where}[]")
    elif isinstance(value, dict):
        yield from (f"{where}.{name}" for name in schema.get("required", []) if name not in value)
        for name in value.keys() & schema.get("properties", {}).keys():
            yield from missing_fields(schema["properties"][name], value[name], f"{where}.{name}")

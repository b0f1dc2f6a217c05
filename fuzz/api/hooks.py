import schemathesis


@schemathesis.hook
def filter_case(_context: schemathesis.HookContext, case: schemathesis.Case) -> bool:
    """An empty value in a query is the same as none, which a schema has no way to say."""
    # A list or an object may be written as an empty value too.
    values = (case.query or {}).values()
    return all(isinstance(value, str | int | float) and value != "" for value in values)

import schemathesis


@schemathesis.hook
def filter_case(_context: schemathesis.HookContext, case: schemathesis.Case) -> bool:
    """An empty value in a query is the same as none, which a schema has no way to say."""
    return "" not in (case.query or {}).values()

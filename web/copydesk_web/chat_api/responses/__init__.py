"""The Responses API, which several frameworks call unless they are told otherwise."""

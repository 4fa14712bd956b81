"""Reading, making and editing workbooks."""

"""One file a query. Each checks its arguments, debits the account, and only then draws."""

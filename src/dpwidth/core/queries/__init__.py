"""One file a query. Each checks its arguments and debits the account before it draws."""

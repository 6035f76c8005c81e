"""The diameter's search. `Lengths` states the contract."""

"""Where pickles of versions before 0.2 look for a budget, a ledger and its entries.

A pickled `Fattener` may hold one. Nothing else uses this module.
"""

import sys

from dpwidth.budgets import budget, ledger, ledger_entry

for _module in (budget, ledger, ledger_entry):
    sys.modules[_module.__name__.replace(".budgets.", ".privacy.")] = _module

"""All the speed and none of the randomness.

Code in a folder named `steering` only says where to look. It is reached through the `advice.py`
beside that folder, which checks what it returns, so it can change a run's time but no answer.
"""

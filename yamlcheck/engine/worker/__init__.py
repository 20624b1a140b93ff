"""The program that runs a checkout's code.

It runs under `--engine-python`, where yamlcheck need not be installed. So it imports nothing from outside this folder
but the standard library, sends only built-in types, and keeps to what Python 3.8 can run.
"""

"""The program that runs a checkout's code.

It runs under `--engine-python`, where yamlcheck need not be installed. So it imports nothing of yamlcheck from outside
this folder, sends only plain data, and keeps to what Python 3.8 can run.
"""

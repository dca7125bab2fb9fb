"""This package finds what a reviewer should know before shipping.

Each kind of finding is one function under `@FINDERS.add`, in the module for what it is about.
Findings keep the order of those functions, so the gravest come first. A title says what is wrong,
and is shown once for all the runs. So a message gives only one run's numbers.
"""

"""Which organisations of the registry a printed affiliation, or a funder's name, means.

A text is searched for the registry's names (`mentions`), also as authors vary them (`variants`).
The rest of it chooses among the bearers of each name (`candidates`), and what stays in doubt
(`doubts`) is not matched. `matcher` takes a text through these steps.
"""

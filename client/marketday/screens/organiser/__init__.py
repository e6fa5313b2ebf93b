"""The organiser's end of a tournament, in English.

control   following it, and turning typed commands into requests
results   fetching its results and records
screen    the full-screen display
console   the same as lines of text, for pipes and screen readers
text      the sentences and the table that both show
"""

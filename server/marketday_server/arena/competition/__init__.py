"""What the arena and the live tournament share. An entrant is its place in a list of names.

schedule   who plays whom, in which seats; pairing makes the pairs meet evenly
results    how one game ended, forfeits included
standings  the ranking; rating and win_rate are its statistics
export     results as CSV or as a workbook
"""

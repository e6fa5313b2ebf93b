"""The Pet Shop's board: the shops round a table, with the price list or a customer on it."""

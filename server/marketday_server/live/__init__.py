"""Live play: the network, tables, tournaments and the journal."""

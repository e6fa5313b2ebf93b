"""What a client keeps on disk: tickets, records and preferences, in the data folder."""

"""Finding the bots that users name, and running each behind the protocol's BotRunner."""

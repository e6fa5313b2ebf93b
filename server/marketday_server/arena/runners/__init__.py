"""The bots that users name, each behind the protocol's BotRunner.

specs        what a BOT argument stands for
submissions  the bot in what a pupil handed in; archives unpacks zips
opening      the runner for each kind; awaiting runs `async def` bots
external     what the two kinds of bot in a process of their own share
command      a `run:` program, in any language; _json_text writes what it is sent
python_file  a Python file; file_host is its process, and stack_dump says where that stopped
loading      finding the bot in a file; imports, the file's own imports
"""

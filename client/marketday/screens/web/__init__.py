"""The page: a third screen, for phones, tablets and the TV, which runs in the server's process.

Each browser gets a presenter over an ordinary session. Python renders the HTML, and the parts that
changed go down a websocket. What passes between this package and its own page is not public.
"""

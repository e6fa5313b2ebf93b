"""The content that every screen shows and offers, with nothing of any one screen in it.

joining/    finding a table, taking a seat, coming back to one, and leaving
table/      a table's state, what is going on, what may be done, and what just happened

A screen needs one drawing of each of these, and their modules say how it uses them: a `Scene`, an
`Action` and a `Menu` (table/), a `Form`, a `Question` and a `Chart`.

All text comes in the language of the task that asks for it: see `marketday.language.use`.
"""

"""Child processes that are spoken to through pipes, and that never outlive their parent.

worker      one that runs our own functions, and a pool of them
child       one such process, as a worker or a user's bot has
pipes       reading and writing with a time-out, on each system
group       ending a process together with all that it started, on each system
stdio       the other end, for a child written in Python
open_files  the limit that many pipes or connections run into
"""

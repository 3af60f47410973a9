"""One game in progress with people. The terminal, the workbench and the host all play through it.

A *step* is a move or the outcome of a draw. A match is its seed and its list of steps, so taking back, resuming and
replaying all come down to playing a list of steps again.

- `match`: the steps, the seats, the moves that are pending, and taking back.
- `simultaneous`: lets a seat answer a secret choice before the seats that the rules ask first.
- `bot_turn`: one decision of a bot.
- `worker`: for a server, the one thread that changes a match, and the threads in which its bots think.
- `updates`: hands the latest state of each page from that thread to the requests that wait for it.
- `record`, `annotations`, `recorder`: the record file, its comment lines, and writing it as the game goes.
"""

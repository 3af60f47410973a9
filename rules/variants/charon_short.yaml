extends: charon
name: Charon, short game
params: {rounds: 2}

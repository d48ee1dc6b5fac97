name: turnkeep
version: 1.0.0
description: Saves this conversation, and keeps it in the turnkeep history

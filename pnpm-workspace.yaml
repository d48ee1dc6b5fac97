packages:
  - packages/*
  - apps/*
  - testing
onlyBuiltDependencies:
  - better-sqlite3
  - esbuild
ignoreScripts: false

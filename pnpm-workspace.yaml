packages:
  - packages/*
  - apps/*
  - integrations
  - testing
onlyBuiltDependencies:
  - better-sqlite3
  - esbuild
ignoreScripts: false

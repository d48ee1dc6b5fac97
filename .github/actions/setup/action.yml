name: Set up
description: Node, and the caches of dependencies and builds. The root scripts install whatever is missing.

inputs:
  node:
    description: The major version of Node
    default: "20"

runs:
  using: composite
  steps:
    - id: node
      uses: actions/setup-node@v4
      with:
        node-version: ${{ inputs.node }}
    - uses: actions/cache@v4
      with:
        path: |
          node_modules
          packages/*/node_modules
          apps/*/node_modules
          testing/node_modules
        key: modules-${{ runner.os }}-${{ steps.node.outputs.node-version }}-${{ hashFiles('pnpm-lock.yaml') }}
    - uses: actions/cache@v4
      with:
        path: .turbo/cache
        key: turbo-${{ runner.os }}-${{ inputs.node }}-${{ github.sha }}

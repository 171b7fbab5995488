# How to start this target. It is told its port in $PORT.
title: Node.js with no framework
tools: [node]                       # fetched for you; leave it out to use what is on your PATH
# build: [npm ci]                   # once it has dependencies
# build-inputs: [package*.json]     # so that other edits do not install them again
command: [node, server.mjs]

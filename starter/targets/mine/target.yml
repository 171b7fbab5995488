# How to start this target. It is told its port in $PORT.
title: Node.js with no framework
tools: [node]                       # fetched for you; leave it out to use what is on your PATH
command: [node, server.mjs]

title: A user journey
citation: >-
  Chitra and Satapathy name tests of realistic user behaviour as their future work. This is one such
  test, so it has no published figures.

differences:
- A visitor waits for each answer, so whatever delays its page is another visitor's request.
- Visitors think for far less time than people do, so that a few dozen load a server as thousands would.

plans:
  journey: {users: [40, 80], requests: [240]}
  browsing: {users: [40, 80], requests: [240], properties: {compute: 0}}

delays:
- says: Other visitors' computing
  label: page
  plan: journey
  against: browsing

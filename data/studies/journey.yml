title: A user journey
citation: >-
  Chitra and Satapathy name tests of realistic user behaviour as their future work. This is one such
  test, so it has no published figures.

differences:
- A visitor waits for each answer, so whatever delays its page is another visitor's request.
- Visitors think for far less time than people do, so that a few dozen are a real load.
- >-
  Each visitor's first page in a trial comes before anyone computes, so the delay in a long rush
  would be somewhat larger.

plans:
  journey: {users: [60], requests: [480]}
  browsing: {users: [60], requests: [480], properties: {compute: 0}}

delays:
- says: Other visitors' computing
  label: page
  plan: journey
  against: browsing

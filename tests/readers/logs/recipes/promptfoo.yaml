prompts:
  - "Say {{word}}"
  - "Shout {{word | upper}}!"
providers:
  - echo
defaultTest:
  assert:
    - { type: contains, value: "{{word}}", metric: exact }
    - { type: icontains, value: "{{word}}", metric: loose }
tests:
  - { vars: { word: tea }, metadata: { kind: drink } }
  - { vars: { word: OK }, metadata: { kind: reply } }
  - vars: { word: milk }
    metadata: { kind: drink }
    # Throws for the second prompt, which promptfoo records as an error.
    options: { transform: "output.startsWith('Say') ? output : output.no.such.field" }

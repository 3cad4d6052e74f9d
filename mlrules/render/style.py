"""The look of pages and notebook cells. Every selector stays inside `.mlrules`."""

PAGE = """
:root { color-scheme: light dark; }
body { max-width: 84rem; margin: 2rem auto; padding: 0 1rem; }
"""

RESULT = """
.mlrules { font: 15px/1.6 system-ui, sans-serif; text-align: left; overflow-wrap: anywhere; }
.mlrules h2 { font-size: 1.3em; margin: 0 0 .6em; }
.mlrules h3 { font-size: 1em; margin: 1.3em 0 .4em; }
.mlrules code, .mlrules pre {
  font: .93em/1.6 ui-monospace, monospace; white-space: pre-wrap; color: inherit; background: none;
}
.mlrules pre { margin: .4em 0; padding: .6em .9em; border-radius: 6px; background: #8882; }
.mlrules summary { display: list-item; list-style-position: outside; cursor: pointer; }
.mlrules summary:hover, .mlrules .step:hover { background: #8882; }
.mlrules .tree { padding-left: 1.1em; overflow-x: auto; }
.mlrules .step, .mlrules summary { min-width: 16em; }
.mlrules details > :not(summary) {
  margin-left: .3em; padding-left: 1.5em; border-left: 1px solid #8885;
}
.mlrules .true { color: #2a9147; }
.mlrules .false { color: #e0383e; }
.mlrules .unknown { color: #b07d08; }
.mlrules q { margin-left: .6em; }
.mlrules small { margin-left: .6em; font-size: .82em; opacity: .7; }
.mlrules .beside { display: flex; flex-wrap: wrap; gap: 0 2em; }
.mlrules .beside > section { flex: 1 1 24em; min-width: 0; }
"""

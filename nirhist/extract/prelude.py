"""The code that runs in the sandbox around a table's own statements."""

# Nothing can catch what a stand-in raises, since a table with `try` is refused.
_UNFAITHFUL_BUILTINS = ("hasattr", "getattr", "hash", "id", "dir", "vars", "locals", "eval", "exec", "compile")

PRELUDE = """
__hasattr, __getattr, __exec = hasattr, getattr, exec
__list, __len, __any, __zip, __isinstance, __str = list, len, any, zip, isinstance, str
xrange = range
INTR_OPCODES = {}
INTR_INDICES = []
opcodes = {}
__marks = []
__declared = {}
__declarations = []
__first_intrinsics = []
__first_opcodes = []

def globals():
    return __declared

def __mark():
    __marks.append((__len(INTR_OPCODES), __len(INTR_INDICES), __len(opcodes)))
    if __len(INTR_OPCODES) > __len(__first_intrinsics):
        __first_intrinsics.extend(__list(INTR_OPCODES.values())[__len(__first_intrinsics):])
    if __len(opcodes) > __len(__first_opcodes):
        __first_opcodes.extend(__list(opcodes.values())[__len(__first_opcodes):])

def __refusing(name):
    def refuse(*arguments):
        raise NotImplementedError(name + "() is not as in CPython here")
    return refuse
""" + "".join(f"{name} = __refusing({name!r})\n" for name in _UNFAITHFUL_BUILTINS)

# Monty's sub, split and findall differ from CPython's, and so does `$` before a last line end.
IMPORT_RE = """
import re as __re

def one_line__(text):
    if text.endswith("\\n"):
        raise NotImplementedError("matching text that ends a line is not as in CPython here")
    return text

class Pattern__:
    def __init__(self, compiled):
        self.match = lambda text: compiled.match(one_line__(text))
        self.fullmatch = lambda text: compiled.fullmatch(one_line__(text))
        self.search = lambda text: compiled.search(one_line__(text))

class re:
    pass

re = re()
re.compile = lambda pattern: Pattern__(__re.compile(pattern))
re.match = lambda pattern, text: Pattern__(__re.compile(pattern)).match(text)
re.fullmatch = lambda pattern, text: Pattern__(__re.compile(pattern)).fullmatch(text)
re.search = lambda pattern, text: Pattern__(__re.compile(pattern)).search(text)
"""

# Monty has no globals(), so what went into the stand-in is bound by name.
BIND_DECLARED = """
for __key in __declared:
    __declarations.append((__len(__marks), __key))
    __exec(__key + " = __declared[__key]")
__declared.clear()
"""

READ_BACK = """
(
    __marks,
    __declarations + [(-1, name) for name in __declared],
    __any([first is not now for firsts, table in ((__first_intrinsics, INTR_OPCODES), (__first_opcodes, opcodes))
           for first, now in __zip(firsts, table.values())]),
    [key for table in (INTR_OPCODES, opcodes) for key, e in table.items() if key != e.name],
    [name for table, names in ((INTR_OPCODES, ("bit_sizes", "bit_size_src", "sysval")),
                               (opcodes, ("const_expr", "description")))
     for e in __list(table.values())[:1] for name in names if not __hasattr(e, name)],
    __any([not __isinstance(i, __str) for e in INTR_OPCODES.values() for i in e.indices]),
    [(e.name, e.src_components, e.dest_components, __getattr(e, "bit_sizes", []),
      __getattr(e, "bit_size_src", -1), __getattr(e, "num_variables", 0),
      [i if __isinstance(i, __str) else i.name.upper() for i in e.indices], e.flags, __getattr(e, "sysval", False))
     for e in INTR_OPCODES.values()],
    [(e.name.upper(), e.c_data_type) for e in INTR_INDICES],
    [(e.name, e.output_size, e.output_type, e.input_sizes, e.input_types, e.algebraic_properties,
      __getattr(e, "const_expr", None), __getattr(e, "description", ""))
     for e in opcodes.values()],
)
"""

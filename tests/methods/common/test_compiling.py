from epimob.methods.common.compiling import compiled


def test_a_function_whose_cache_has_nowhere_to_go_still_runs():
    namespace = {}
    exec(compile("def double(x): return 2 * x", "/nowhere/module.py", "exec"), namespace)
    assert compiled(namespace["double"])(2) == 4

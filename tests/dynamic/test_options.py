"""Dynamic code under each of the decorator's options and uses, with threads, and with Ctrl-C."""

import _thread
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hussar
from support.dynamic_code import N, described, interpreted_iterations, load, needs_dynamic_code
from support.lifting import eager

pytestmark = needs_dynamic_code
jit = hussar.jit(strict=False)


class Account:
    def __init__(self):
        self.balance = 0

    def plain(self, n, by=1):
        for i in range(n):
            self.balance += i * by
        return self.balance

    deposit = jit(plain)


def scaled(account, x):
    for i in hussar.prange(len(x)):
        x[i] = i * account.balance
    return account.plain(len(x)), x.tolist()


@pytest.mark.parametrize("option", ["cache", "nogil", "parallel", "fastmath", "bigints"])
def test_each_option_runs_and_is_pickled(option):
    expected, original = Account(), hussar.jit(scaled, strict=False, **{option: True})
    outcomes = [scaled(expected, np.zeros(N)) for _ in range(2)]
    with eager():
        account = Account()
        assert original(account, np.zeros(N)) == outcomes[0]
        copy = pickle.loads(pickle.dumps(original))
        assert copy(account, np.zeros(N)) == outcomes[1]
    for compiled in (original, copy):
        explanation = repr(compiled.explain())
        assert interpreted_iterations(compiled) < N / 2 and ("as typed code" in explanation) == (option != "bigints")
        assert ("threads:" in explanation) or option != "parallel"


def test_a_method_is_bound_as_a_function_is():
    account, expected = Account(), Account()
    with eager():
        got = (
            account.deposit(N),
            account.deposit(3, by=0.5),
            Account.deposit(account, n=2),
            [*map(account.deposit, [4])],
        )
    wanted = expected.plain(N), expected.plain(3, by=0.5), expected.plain(2), [expected.plain(4)]
    assert described(got) == described(wanted) and interpreted_iterations(Account.deposit) < N / 2
    account.deposit = lambda: "shadowed"
    assert account.deposit() == "shadowed"


def test_decorated_helpers_and_methods_are_inlined_or_typed():
    plain = load("""
        class Box:
            @hussar.jit(strict=False)
            def double(self, k):
                return 2 * k
        @hussar.jit(strict=False)
        def count(k):
            return sum(range(k)) + sum([j for j in range(k)])
        def f(n, _):
            total = 0
            for i in range(n):
                total += Box().double(i) + count(3)
            return total
    """)
    compiled = jit(plain)
    with eager():
        assert compiled(N, object()) == N * (N - 1) + 6 * N
    explanation = repr(compiled.explain())
    assert "`double()` is native" in explanation and "`count()` is typed code" in explanation


def test_threads_call_one_function_while_it_is_compiled():
    compiled, start = jit(Account.plain), threading.Barrier(4)

    def work(by):
        start.wait()
        return [compiled(Account(), n, by) for n in (3, 300_000, 50)]

    with eager(), ThreadPoolExecutor(4) as pool:
        got = list(pool.map(work, factors := [1, 0.5, 2**60, 3]))
    assert described(got) == described([[Account().plain(n, by) for n in (3, 300_000, 50)] for by in factors])
    assert interpreted_iterations(compiled) < 100_000


def test_another_thread_sees_a_large_dict_as_it_changes():
    compiled = jit(load("def f(d):\n while d[0] < 10**9 and not d[1]:\n  d[0] += 1\n return d[0]"))
    table, seen = dict.fromkeys(range(100), 0), threading.Event()

    def watch():
        while table[0] < 10**6 and not seen.wait(0.005):
            pass
        table[1] = 1

    (thread := threading.Thread(target=watch)).start()
    try:
        assert 10**6 <= compiled(table) < 10**9 and interpreted_iterations(compiled) < 10**5
    finally:
        seen.set()
        thread.join()


def test_ctrl_c_stops_a_loop_and_runs_its_handlers(request):
    # A shell starts a background job with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    compiled = jit(
        load("""
        def f(account, n):
            try:
                while account.balance < n:
                    account.balance += 1
            finally:
                account.last = account.balance
    """)
    )
    compiled(account := Account(), 10**5)
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        compiled(account, 10**10)
    assert 10**5 < account.last == account.balance < 10**10 and interpreted_iterations(compiled) < 10**5

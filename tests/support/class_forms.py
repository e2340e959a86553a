"""The forms of which `random_classes` writes programs, by topic. A program uses `CORE` and a few of `TOPICS`.

Under `[sort]` each line is a form, and under `[[sort]]` each paragraph. `3* ` before a form is its weight. Holes:

    `int`           a form of that sort
    `int a:thing`   the same, which may use the variable `a`, of the sort `thing`
    `$int`          a variable to read; one that is missing gets its value from a form of the sort `new_int`
    `=int`          a variable to assign
    `@a`            a fresh name, the same throughout the form
    `?+ - *`        one of these words
    `!__len__`      nothing, but the classes get that member
    `block`         statements; also `loop`, inside a new loop, and `body_int`, of a function that returns an int
    `leave`         whichever of `break`, `continue` and `return` fits

A sort says what a value is at first, and a `change` may make it anything later. `$step` is the main loop's counter, or
an int parameter. A `thing` is an instance of `Base`, `Derived` or `Stranger`, with the fields `n`, `x`, `link` and
`items`. Only a `small` int or a `tame` float is stored, and only a slice is appended, so that nothing grows quickly.
`log` holds effects in order, and `finalised` those whose time is not promised.
"""

CORE = """
[digit]
`?0 1 2 3 4 5 7 9 -1 -3 12 100 255 257 1000`
[real]
`?0.5 1.5 -2.25 0.1 3.0 0.0 -0.0 1e-3 12.75`
[modulus]
`?3 7 10 16 101 1009 65536 1000003`
[late]
`?70 99 128 150 171 199 230`

[int]
6* `$int`
4* `$step`
2* `digit`
6* `thing`.n
3* (`int` `?+ - + - * & | ^` `int`)
2* (`int` `?// %` `?2 3 7 -5 64`)
(`int` `?<< >>` `?1 3 13`)
(`?- ~`(`int`))
(`int` if `bool` else `int`)
`?min max`(`int`, `int`)
abs(`int`)
`?int round math.floor`(`tame`)
(`int` `?and or` `int`)
(`int` + `bool`)
3* `thing`.weight()
2* mix(`small`, `small`)
`$ints`[`$step` % 3]
len(`$ints`)
[small]
3* (`int` % `modulus`)
(`int` & `?15 255 0xFFFFFFFF`)
2* `$int`
2* `$step`
`digit`

[float]
6* `$float`
2* `real`
6* `thing`.x
4* (`float` `?+ - *` `float`)
2* (`float` `?+ - *` `int`)
(`int` `?+ - *` `float`)
(`number` / `?2 3.0 -7 0.25`)
(`float` `?// %` `?2.5 -1.5 3`)
(-`float`)
(`tame` ** 2)
float(`int`)
math.sqrt(abs(`float`))
`?min max`(`float`, `float`)
(`float` if `bool` else `float`)
3* `thing`.scaled(`tame`)
[tame]
2* (`float` % `?8.0 97.5`)
math.`?sin cos atan`(`float`)
2* `$float`
`real`
[number]
`int`
`float`

[bool]
4* (`int` `?< <= == != > >=` `int`)
2* (`float` `?< <= > >= ==` `number`)
3* (`int` % `?2 3 5` == 0)
2* (`$step` % `?2 3 4` == 1)
(`$int` > `digit`)
(`digit` <= `int` < `number`)
(`bool` `?and or` `bool`)
(not `int`)
(`thing` is `thing`)
(`thing`.link is None)
isinstance(`thing`, `kind`)
`rare`
[rare]
4* (`$step` == `late`)
2* (`$step` > `late`)
2* (`$step` % `?53 67 97` == 52)
(`$int` % 89 == 88)
[once]
4* (`$step` == `late`)
(`$step` % 97 == 96)
(`$int` % 211 == 210)

[kind]
6* Base
2* Derived
Stranger
[thing]
14* `$thing`
2* `$things`[`$step` % 3]
`$things`[`?0 1 -1`]
2* `fresh`
(`thing` if `bool` else `thing`)
follow(`thing`)
[fresh]
4* `kind`(`small`, `tame`)
`kind`(`small`, `tame`, `thing`)
`kind`(x=`tame`, n=`small`)
`kind`(`small`, `tame`, link=`thing`)
[pair]
2* (`small`, `tame`)
`$pair`
split(`thing`)
[iter]
2* range(`int` % `?3 5`)
range(`?1 3 4`)
range(`int` % 7, 0, -2)
2* `$ints`[:4]
(`small`, `small`)
`thing`.items[-3:]
[any]
2* `int`
2* `float`
`bool`
`thing`
`pair`
None
`$any`

[new_int]
`digit`
[new_float]
`real`
[new_any]
`?None 0 1.5 True`
[new_pair]
(`digit`, `real`)
[new_thing]
4* `kind`(`digit`, `real`)
2* `kind`(`digit`, `real`, `kind`(`digit`, `real`))
`kind`(`digit`, `real`, `$thing`)
`$thing`
[new_things]
2* [Base(k, k / 4) for k in range(`?3 5 8`)]
[`new_thing`, `new_thing`, `new_thing`]
[`new_thing`, `new_thing`] * 2
[new_ints]
[`digit`, `digit`, `digit`, `digit`]
list(range(`?3 6 20`))
[new_kept]
[]

[odd_int]
3* `?2.5 -0.0 7.0 1e18`
3* `?2**30 2**31 -2**31 2**53+1 2**62 2**63-1 -2**63 2**63 2**64+5 -10**30`
2* `?True False`
None
Whole(`digit`)
Colour.`?RED BLUE`
Amount(`digit`)
[odd_float]
3* `?3 0 -1 2**53+1 2**70`
`?True False`
None
Real(`real`)
Amount(`real`)
[odd_thing]
3* `?Derived Stranger`(`digit`, `real`)
Base(`odd_int`, `real`)
Base(`digit`, `odd_float`)
None
[odd_ints]
Stack([`digit`, `digit`, `digit`])
[`digit`, `odd_int`, `digit`]
(`digit`, `digit`, `digit`)
[`digit`]

[int_place]
3* `=int`
3* `thing`.n
`$ints`[`$step` % 3]
[float_place]
`=float`
`thing`.x

[statement]
5* `int_place` = `small`
4* `int_place` `?+= -= ^=` `int` % `?5 17 256`
4* `float_place` = `tame`
4* `float_place` `?+= -=` `tame` % 4.0
`float_place` *= `?0.5 -1.0 1.001`
`int_place` = `int_place` = `small`
3* `=thing` = `thing`
`thing`.link = `thing`
`$things`[`$step` % 3] = `thing`
`int_place`, `float_place` = `pair`
`=pair` = `pair`
`=any` = `any`
3* `thing`.bump(`small`)
3* log.append(`number`)
log.append((`int`, `float`, `bool`))
[[statement]]
4* if `bool`:
    `block`

3* if `bool`:
    `block`
else:
    `block`

if `bool`:
    `block`
elif `rare`:
    `block`
else:
    `block`

2* if `rare`:
    `block`

3* for `@a` in `iter`:
    `loop a:int`

2* for `@a` in `$things`[:4]:
    `loop a:thing`

`@a` = `int` % 4
while `@a` > 0:
    `@a` -= 1
    `loop`

for `@a` in `iter`:
    if `bool a:int`:
        break
    `loop a:int`
else:
    `block`

if `bool`:
    `leave`

3* `@a` = `fresh`
`block a:thing`
`int_place` = `@a`.n % `modulus`

[[event]]
3* if `once`:
    `change`

if `rare`:
    `change`
[change]
3* `int_place` = `odd_int`
2* `float_place` = `odd_float`
`=thing` = `odd_thing`
`$things`[`?0 1`] = `odd_thing`
`=ints` = `odd_ints`
`int_place` = `?2**63 2**62 2**31 2**30` - `?1 20 300`
`int_place` *= `?1000003 2**40 -2**61`
`int_place` /= 2
`$kept`.append(`any`)
`=thing` = `thing`
[note]
log.append(`?1 2 3 4 5`)
2* pass
"""

TOPICS = {
    "overflow": """
[int]
(`int` * `?2**31 2**40 6364136223846793005`)
(`int` << `int` % 70)
(`int` `?+ -` `?9223372036854775800 4611686018427387904`)
(`small` ** `?2 3 7`)
(`int` `?// %` (`late` - `$step`))
divmod(`int`, `?7 -3`)[`?0 1`]
pow(`small`, 5, 1009)
(`int`).bit_length()
[float]
(`number` / (`$step` - `late`))
math.`?sqrt log`(`late` - `$step`)
(`small` / `?3 2**60`)
round(`float`, 2)
[statement]
2* `int_place` += `$step` ** `?6 7 8`
`int_place` -= 2**`?55 56`
`int_place` *= `?-1 2`
""",
    "escapes": """
[[statement]]
3* `@a` = `fresh`
`block a:thing`
if `rare`:
    `escape a:thing`
`@a`.n += 1
log.append(`@a`.n)

2* `@a` = `fresh`
`@b` = `kind`(`small`, `tame`, `@a`)
`@a`.link = None if `bool` else `@b`
`block a:thing b:thing`
if `rare`:
    `$kept`.append(`@b`)
    `@a`.x = `tame`
`float_place` = `@b`.link.x

2* `@a` = `fresh`
`@b` = (`@a`, `small`, [`@a`, `tame`])
if `rare`:
    `$kept`.append(`@b`)
`@b`[0].bump(`@b`[1])
log.append((`@a`.n, `@b`[2][0] is `@a`))

`@a` = `fresh`
`@b` = `@a` if `bool` else `thing`
`@b`.n = `small`
`event a:thing`
log.append((`@a`.n, `@a` is `@b`))

`@a` = `fresh`
for `@b` in `iter`:
    `@a` = `kind`(`small a:thing b:int`, `@a`.x + 1, `@a` if `rare` else None)
    `loop a:thing`
`=thing` = `@a`

`@a`, `@b` = `thing`, `thing`
`@a`.n, `@b`.n = `@b`.n, `small`
`int_place` = (`@a`.n - `@b`.n) % `modulus`

`@a`, `@b` = `thing`, 0
while `@a` is not None and `@b` < 6:
    `@a`.n += 1
    `@a`, `@b` = `@a`.link, `@b` + 1

`@a` = [`small`, `small`, `small`]
`@b` = {'n': `@a`, 'x': `tame`}
`block a:ints`
if `rare`:
    `$kept`.append(`@b`)
`@b`['n'][0] += 1
log.append(`@a`[0])
[escape]
`$kept`.append(`$thing`)
`thing`.link = `$thing`
`=any` = (`$thing`, `$thing`)
`=thing` = `$thing`
log.append(sorted(gather(`$thing`)))
raise Problem(`$thing`)
[change]
`thing`.link = `thing`
`$thing`.items = `$ints`
gc.collect()
""",
    "members": """
[int]
3* `thing`.size
2* `?Base Derived`.clamp(`int`)
`thing`.clamp(`int`)
2* `thing`.tally
Base.weight(`$thing`)
type(`thing`).tally
getattr(`thing`, `?'n' 'tally'`)
[float]
3* `thing`.rate
`kind`.rate
`thing`.scaled(`tame`, `small`)
`thing`.scaled(k=`small`, x=`tame`)
`thing`.gauge
[thing]
2* `kind`.make(`small`)
`thing`.make(`small`)
type(`thing`)(`small`, `tame`)
[bool]
(type(`thing`) is `kind`)
isinstance(`any`, (int, `?float Base tuple`))
isinstance(`$int`, `?int bool float`)
[int_place]
2* `thing`.size
[float_place]
`thing`.gauge
[statement]
`kind`.tally += 1
[[statement]]
`@a` = `thing`.bump
`block`
`@a`(`small`)
""",
    "patches": """
[int]
2* `thing`.weight()
2* `thing`.tally
`thing`.size
2* mix(`small`)
getattr(`thing`, 'extra', `digit`)
[float]
2* `thing`.rate
`thing`.scaled(`tame`)
[bool]
hasattr(`thing`, `?'extra' 'n' 'link'`)
[statement]
2* `event`
[change]
3* `kind`.weight = other_weight
`kind`.weight = `?staticmethod classmethod`(lambda *args: len(args))
`kind`.bump = lambda self, k: log.append(k)
2* `kind`.rate = `?2.5 3 None`
`kind`.tally = `odd_int`
`kind`.size = `?7 property(other_weight)`
`kind`.x = property(lambda self: 0.25, lambda self, value: log.append(value))
`kind`.extra = `small`
`kind`.__getattribute__ = spy
`kind`.__setattr__ = lambda self, name, value: object.__setattr__(self, name, value) or log.append(name)
`kind`.scaled.__defaults__ = (`?5 0.5 True`,)
2* mix.__defaults__ = (`?11 2.5 -1`,)
mix.__code__ = other_mix.__code__
2* globals()['mix'] = other_mix
globals()[`?'abs' 'len' 'int'`] = lambda value: 2
globals()['Base'] = Derived
`$thing`.__class__ = `?Base Derived`
2* `$thing`.weight = lambda: `digit`
`$thing`.weight = `fresh`.weight
2* `$thing`.`?rate tally extra` = `small`
setattr(`$thing`, `?'n' 'extra'`, `small`)
del `$thing`.`?n x link rate`
del `?Derived Base`.`?weight rate tally`
2* log.append(list(vars(`$thing`)))
`$thing`.__dict__[`?'n' 'extra' 'size'`] = `small`
`$thing`.__dict__ = dict(reversed(vars(`$thing`).items()))
vars(`$thing`).update({f'field{k}': k for k in range(40)})
`$kept`.append(copy.copy(`$thing`))
[[change]]
`@a` = `$thing`
`@b` = `@a`.n
del `@a`.n
`@a`.extra = `@a`.n = `@b`
[[statement]]
`@a` = `fresh`
if `rare`:
    `@a`.extra = `small`
log.append(getattr(`@a`, 'extra', None))

`@a` = `thing`
`@b` = `@a`.weight()
meddle(`@a`, `$step`)
log.append((`@b`, `@a`.weight(), `@a`.n, `@a`.rate))
""",
    "operators": """
[vector]
6* `$vector`
3* Vector(`tame`, `tame`)
Vector(`small`, `small`)
4* (`vector` `?+ -` `vector`)
2* (`vector` * `?0.5 -1 0.25`)
2* (`?0.5 -1 0.75` * `vector`)
(-`vector`)
(`vector` + Offset(`tame`))
sum([`vector`, `vector`])
(`vector` if `bool` else `vector`)
[new_vector]
4* Vector(`real`, `real`)
`$vector`
[odd_vector]
Tilted(`real`, `real`)
Vector(`odd_float`, `digit`)
Offset(`real`)
`real`
[float]
4* `vector`.`?u v`
2* (`vector` @ `vector`)
abs(`vector`)
[bool]
(`vector` `?== != < >` `vector`)
(`vector` == `any`)
(`vector` in (`vector`, `vector`))
[any]
`vector`
[statement]
3* `=vector` = `vector` * 0.5
3* `=vector` `?+= -=` Vector(`tame`, `real`)
`=vector` *= `?0.5 -1`
`=vector` = `$vector`
`$tallies`[Vector(`int` % 3, 1)] = `small`
`int_place` = (`?Amount Whole`(`small`) `?+ - *` `small`) % 101
`int_place` = (`small` `?+ - *` `?Amount Whole`(`small`)) % 101
[new_tallies]
{}
[[statement]]
2* `@a` = `@b` = `vector` * 0.5
`@a` += `vector`
if `rare`:
    `$kept`.append(`@b`)
log.append((`@a` is `@b`, `@b`.u))
[change]
4* `=vector` = `odd_vector`
Vector.__add__ = Vector.__sub__
Vector.__iadd__ = lambda self, other: NotImplemented
`=vector` = `vector` + `?None 1.5`
""",
    "protocols": """
[int]
2* `thing`[`int`]`!__getitem__`
2* len(`thing`)`!__len__`
2* `thing`(`small`)`!__call__`
`thing`.missing`!__getattr__`
`$things`.count(`thing`)`!__eq__`
`$by_thing`.get(`thing`, 0)`!__eq__`
`$ints`[Amount(`$step` % 3)]
[bool]
2* (`int` in `thing`)`!__contains__`
(`small` not in `thing`)`!__iter__`
2* (not `thing`)`!__bool__`
bool(`thing`)`!__len__`
2* (`thing` `?< >` `thing`)`!__lt__`
2* (`thing` `?== !=` `thing`)`!__eq__`
(`thing` in `$things`)`!__eq__`
[thing]
(`thing` `?or and` `thing`)`!__bool__`
`?min max`(`$things`)`!__lt__`
[iter]
3* `thing``!__iter__`
Countdown(`int` % 4)
Squares(`int` % 4)
[int_place]
2* `thing`[`int`]`!__getitem__``!__setitem__`
[new_by_thing]
{}
[statement]
`$things`.sort(reverse=`bool`)`!__lt__`
`$by_thing`[`$thing`] = `small``!__eq__`
`thing`.x = `tame``!__setattr__`
[change]
`kind`.__bool__ = lambda self: `?False 1`
`kind`.__len__ = lambda self: `?0 -1 2.0`
`kind`.__getitem__ = lambda self, k: `?0.5 k`
del `$thing`.n`!__getattr__`
""",
    "finalisers": """
[statement]
2* `=any` = Handle(`small`)
`int_place` = Handle(`small`).n
2* `=thing` = `fresh``!__del__`
`$watchers`.append(weakref.ref(Handle(`small`), lambda ref: finalised.append('callback')))
[new_watchers]
[]
[[statement]]
2* `@a` = Handle(`small`)
`block`
if `rare`:
    `$kept`.append(`@a`)

`@a` = Handle(`small`)
`@a`.link = `@a`

`@a` = Handle(`small`)
`@b` = weakref.ref(`@a`)
`@b`().n += 1
log.append((`@b`() is `@a`, `@a`.n))

`@a` = `fresh`
if `rare`:
    `$watchers`.append(weakref.ref(`@a`, lambda ref: finalised.append('thing')))
[change]
gc.collect()
""",
    "records": """
[record]
3* `$record`
3* Record(`small`, `tame`)
Record(x=`tame`, n=`small`)
Record(`small`)
Record(*`pair`)
2* `record`.shifted(`small`)
[new_record]
Record(`digit`, `real`)
[int]
4* `record`.n
`$ranks`.get(`record`, -1)
[float]
3* `record`.x
[bool]
2* (`record` `?== != < <= >` `record`)
[any]
`record`
[new_ranks]
{}
[new_queue]
[]
[statement]
3* `=record` = `record`
`$ranks`[Record(`int` % 5)] = `small`
log.append(`?max min`(`record`, `record`))
log.append(repr(`record`))
[[statement]]
2* `@a` = `$queue`
heapq.heappush(`@a`, `record`)
if len(`@a`) > 5:
    `=record` = heapq.heappop(`@a`)
[change]
2* `=record` = Record(`odd_int`, `odd_float`)
`$record`.n = `small`
""",
    "containers": """
[new_table]
{}
{1: 2, 3: 4}
collections.OrderedDict(a=1)
[new_members]
set()
{1, 2, 40}
[int]
2* `$table`.get(`key`, `digit`)
`$table`.setdefault(`key`, `small`)
`$table`.pop(`key`, 0)
len(`$table`)
len(`$members` `?& | -` {`small`, 1})
`?sum len`(`list`)
`?min max`(`list`, default=0)
`$ints`[`?-1 0 -3`]
`$ints`[`$step` // 60]
`$ints`.count(`small`)
`thing`.items[0]
[key]
3* `int` % `?4 9`
(`int` % 3, `bool`)
`?'a' 1.0 True None`
[list]
2* `$ints`[`?:5 1:6:2 -4:`]
[`small`, `small`]
2* [`small a:int` for `@a` in `iter`]
[`@a`.n for `@a` in `$things` if `bool a:thing`]
[`@a` + `@b` for `@a` in `iter` for `@b` in range(2)]
sorted(`iter`, reverse=`bool`)
[*`iter`, `small`]
(`list` + `list`)
list({`@a` % 3: `small a:int` for `@a` in `iter`}.values())
sorted({`small a:int` for `@a` in `iter`})
[iter]
2* `list`
reversed(`list`)
tuple(`iter`)
[bool]
(`key` in `$table`)
(`small` in `$members`)
(`small` in `$ints`)
(`pair` `?< == >=` `pair`)
(`list` `?< ==` `list`)
[statement]
2* `$table`[`key`] = `small`
`$members`.`?add discard`(`int` % 23)
`$ints`[1:2] = [`small`]
`$ints`.`?reverse sort`()
`$things`.sort(key=lambda `@a`: `number a:thing`)
`=ints` = [*`list`, 1, 2, 3][:9]
`=int`, *`@a`, `=int` = [0, *`list`, `small`]
[[statement]]
2* `@a` = `$ints`
`@a`.append(`small`)
if len(`@a`) > `?4 9 40`:
    `@a`.pop(`?0 -1`)

`@a` = `thing`.items
`@a` += `list`[:2]
del `@a`[3:-3]

2* `@a` = `list`
for `@b` in `@a`:
    if `rare` and len(`@a`) < 12:
        `@a`.`?append(1) pop() clear() insert(0,2) reverse()`
    `loop b:int`

`@a` = `$things`
for `@b`, `@c` in enumerate(`@a`):
    if `once` and `@b` == 1 and len(`@a`) < 12:
        `@a`.insert(`?0 9`, `fresh`)
    `@c`.n += `@b`

2* `@a` = `$table`
for `@b`, `@c` in `@a`.items():
    `@a`[`@b`] = `small c:int`
    if `once`:
        `@a`.`?pop setdefault`(`key`, 0)

`@a` = `$members`
for `@b` in `@a`:
    `=int` = `@b`
    if `once`:
        `@a`.`?add discard`(`@b` ^ 1)

for `@a`, (`@b`, `@c`) in enumerate(zip(`iter`, `$things`), 1):
    `loop a:int b:int c:thing`
[change]
`$ints`.`?clear pop`()
`$table`.clear()
`$table`[`key`] = `odd_int`
`=table` = Lenient(`$table`)
`$ints`.extend(range(50))
""",
    "closures": """
[function]
3* `$function`
2* (lambda `@a`: `small a:int`)
adder(`small`)
counter()
mix
`thing`.clamp
functools.partial(mix, `small`)
abs
[new_function]
adder(`digit`)
counter()
mix
lambda k: k + 1
[int]
5* `function`(`small`)
apply_twice(`function`, `small`)
[iter]
map(`function`, `iter`)
filter(`function`, `iter`)
[change]
`=function` = `?abs float counter() adder(0.5) None`
[[statement]]
3* def `@f`(`@a`):
    `body_int a:int`
`block`
`int_place` = `@f`(`small`) % `modulus`

2* `@a` = `small`
def `@f`(`@b`=`small`):
    nonlocal `@a`
    `@a` += `@b`
    return `@a`
`@f`()
`block a:int`
if `rare`:
    `$kept`.append(`@f`)
log.append((`@f`(1), `@a`))

`@a` = [lambda: `@b` for `@b` in `iter`]
log.append([`@f`() for `@f` in `@a`])

`@a` = []
for `@b` in `iter`:
    `@a`.append(lambda `@c`=`@b`: `@c` - `@b`)
log.append(sum(`@f`() for `@f` in `@a`))

def `@f`(`@a`):
    return `small` if `@a` <= 0 else `@f`(`@a` - 1) + `small a:int`
log.append(`@f`(`$step` % 4))

if (`@a` := `small`) > `digit`:
    `block a:int`
""",
    "generators": """
[iter]
4* produce(`int` % 5, finalised)
2* relay(`thing`, `int` % 4)
3* (`small a:int` for `@a` in `iter`)
(`@a`.n for `@a` in `$things` if `bool a:thing`)
[int]
3* sum(`iter`)
next(iter(`iter`), `digit`)
max(`iter`, default=0)
2* next(`$stream`)
`$stream`.send(None)
[float]
sum(`float a:int` for `@a` in `iter`)
[bool]
2* `?any all`(`bool a:int` for `@a` in `iter`)
(`small` in `iter`)
[new_stream]
endless(`digit`)
[change]
`$stream`.close()
`$stream`.throw(Problem(`small`))
`=stream` = endless(`odd_int`)
[[statement]]
3* for `@a` in produce(`int` % 5, log):
    `loop a:int`
    if `bool a:int`:
        `leave`

2* `@a` = produce(3, finalised)
log.append(next(`@a`, None))
`block`
if `rare`:
    `$kept`.append(list(`@a`))

`@a` = endless(`small`)
next(`@a`)
log.append(`@a`.send(`small`))
`@a`.close()

2* def `@f`():
    for `@a` in `iter`:
        yield `small a:int`
        `int_place` = `small a:int`
for `@b` in `@f`():
    `loop b:int`

`@a`, `@b` = produce(2 + `rare`, finalised)
log.append(`@a` - `@b`)
""",
    "exceptions": """
[error]
3* Problem(`small`)
ValueError('bad', `small`)
`?KeyError IndexError Problem StopIteration`
[caught]
3* Exception
2* Problem
(Problem, `?ValueError LookupError ArithmeticError TypeError`)
[int]
3* check(`small`)
[risk]
3* `int_place` = check(`small`)
`int_place` = 100 // (`$step` % `?5 67`)
`int_place` = `$ints`[`$step` % `?4 30`]
`int_place` = {0: 1, 1: 2}[`int` % 3]
`float_place` = `thing`.link.x
assert `bool`, `small`
[[risk]]
3* if `bool`:
    raise `error`

if `rare`:
    raise `error` from `?None ValueError(1)`
[[statement]]
4* try:
    `block`
    `risk`
except Exception as `@e`:
    log.append(summary(`@e`))
    `block`

2* try:
    `risk`
except `caught`:
    `block`
except Exception:
    `leave`
else:
    `block`
finally:
    log.append(`number`)

3* try:
    `block`
    if `bool`:
        `leave`
finally:
    `block`

for `@a` in `iter`:
    try:
        `risk a:int`
        `leave`
    finally:
        log.append(`@a`)
        `?break continue`

2* try:
    try:
        `risk`
    except Exception as `@e`:
        if `rare`:
            `?raise raise(Problem(0)) 1//0`
        log.append(type(sys.exc_info()[1]).__name__)
    finally:
        `block`
except `caught` as `@f`:
    log.append(summary(`@f`))
log.append(sys.exc_info()[0] is None)

3* with Guard(`thing`, `?True True False`) as `@a`:
    `block a:thing`
    `risk`

with Guard(`thing`, False), borrowed(`thing`) as `@a`:
    `block a:int`
    if `bool`:
        `leave`

with contextlib.suppress(`caught`, Exception):
    `risk`
    `block`

2* if not `rare`:
    `@a` = `small`
try:
    log.append(`@a`)
    del `@a`
except NameError as `@e`:
    log.append(summary(`@e`))
[change]
raise `error`
del `=int`
del `=thing`
""",
    "matches": """
[subject]
2* `any`
`thing`
`pair`
`$ints`[:`int` % 4]
{'n': `small`, 'x': `any`}
`int` % 4
Record(`int` % 3, `tame`)
[[statement]]
3* match `subject`:
    `case`
    `case`
    `case`
    case _:
        `block`

2* match `int` % 5, `thing`:
    case 0 | 1, `kind`(n=`@a`):
        `block a:int`
    case `@b`, `@c` if `bool b:int c:thing`:
        `block b:int c:thing`
[[case]]
case `?0 1|2 None True 'a' Colour.RED 0.5`:
    `block`

case int(`@a`) if `bool a:int`:
    log.append(`@a`)

case float() | bool() as `@a`:
    log.append(`@a`)

2* case `kind`(n=`@a`, link=`?None _ Base()`):
    `block a:int`

case `kind`(`@a`, `@b`):
    `block a:int b:float``!__match_args__`

case Record(`?0 1 _`, `@a`):
    `block a:float`

case (`@a`, `@b`):
    log.append((`@b`, `@a`))

case [`@a`, *`@b`]:
    log.append((`@a`, `@b`))

case {'n': `@a`, **`@b`}:
    log.append((`@a`, len(`@b`)))
""",
    "calls": """
[int]
mix(b=`small`, a=`small`)
mix(*[`small`, `small`])
mix(`small`, **{'b': `small`})
2* flexible(`small`, *`iter`)
2* flexible(`small`, scale=`small`)
flexible(`small`, `small`, other=`any`, **{'scale': 2})
2* descend(`int` % 5, `thing`)
depth_of(grow(`int` % 3))
remember(`small`)
wrapped(`small`, b=`small`)
2* effect(`small`)
[thing]
`kind`(*`pair`)
`kind`(**{'n': `small`, 'x': `tame`})
[change]
`=int` = descend(`?40 150`, `thing`) % 1009
mix(`?1,2,3 c=1 1,a=2 *None`)
`thing`.weight(1)
`kind`(`?1 1,2,3,4,5,6 1,2.0,q=3`)
flexible.__kwdefaults__['scale'] = `odd_int`
[statement]
`$ints`[effect(`$step`) % 3] += effect(`small`) % 5
log.append(effect(`small`) < effect(`small`) <= effect(`small`))
""",
    "library": """
[new_deque]
collections.deque([1, 2, 3], `?None 3 8`)
[new_groups]
collections.defaultdict(list)
[new_counts]
collections.`?Counter() defaultdict(int) defaultdict(float)`
[new_members]
{1, 2, 30}
[new_heap]
[]
[new_random]
random.Random(`digit`)
[new_buffer]
bytearray(range(8))
array.array(`?'B' 'i' 'q' 'd'`, range(8))
memoryview(bytearray(8))
[int]
`$deque`[`?0 -1`]
`$counts`[`int` % 7]
len(`$groups`[`int` % 4])
2* `$buffer`[`int` % 8]
`$random`.`?randrange(10) randint(-5,5) getrandbits(20) getrandbits(70) choice((1,2,3))`
random.randrange(1, 50)
functools.reduce(operator.`?add xor sub`, `iter`, 0)
operator.`?add mul sub`(`int`, `small`)
operator.attrgetter('n')(`thing`)
operator.itemgetter(0)(`pair`)
cached(`int` % 12)
bisect.bisect([1, 5, 90], `number`)
math.gcd(`int`, 360)
len(frozenset(`iter`))
`?min max`(`$members`, default=0)
`?min max`(`$members` | {`small`})
`?min max`(`$ints`[:3] + [`small`])
functools.partial(mix, `small`)(`int`)
len(f"{`$int`}:{str(`$step`)}" + "-".join(["a", str(`small`)]))
[float]
`$random`.`?random() uniform(-1,1) gauss(0,1) expovariate(2)`
math.hypot(`float`, `number`)
[iter]
itertools.chain(`iter`, `iter`)
itertools.islice(itertools.`?count repeat`(`small`), 3)
itertools.accumulate(`iter`)
itertools.takewhile(lambda `@a`: `bool a:int`, `iter`)
itertools.starmap(mix, itertools.`?combinations permutations`(`$ints`[:3], 2))
(`@a` - `@b` for `@a`, `@b` in itertools.`?product zip_longest`(`$ints`[:2], (1, 2)))
(`@a` for `@a`, `@b` in itertools.groupby(`iter`))
(`@b` - `@a` for `@a`, `@b` in itertools.pairwise(`iter`))
itertools.filterfalse(lambda `@a`: `bool a:int`, `iter`)
itertools.islice(`iter`, `digit`)
map(operator.`?add mul xor`, `$ints`[:4], `iter`)
(int(`@a`) for `@a` in `$buffer`)
iter(`$members`)
[statement]
2* `$members`.`?add add discard`(`int` % 40)
`$deque`.`?append appendleft`(`small`)
`$buffer`.append(`int` % 256)
2* `$counts`[`int` % 7] += 1
`$groups`[`int` % 4].append(`any`)
2* `$buffer`[`int` % 8] = `int` % 256
`$buffer`[`$step` % 8] = `$step` + 60
`$deque`.rotate(`?1 -1 2`)
`$random`.shuffle(`$things`)
log.append(collections.Counter(`iter`).most_common(1))
[[statement]]
2* `@a` = `$deque`
`@a`.`?append appendleft`(`small`)
`int_place` = `@a`.`?pop popleft`()

`@a` = `$deque`
for `@b` in `@a`:
    `=int` = `@b`
    if `once`:
        `@a`.append(1)

2* `@a` = `$heap`
heapq.heappush(`@a`, (`small`, `tame`, len(log)))
if len(`@a`) > 4:
    `=int`, `=float`, `@b` = heapq.heappop(`@a`)
[change]
`$deque`.clear()
`$random`.seed(`digit`)
`$buffer`.extend(range(200))
`$buffer`[0] = `odd_int`
`=buffer` = `new_buffer`
`$counts`.default_factory = `?None float`
""",
    "strings": """
[new_text]
`?'' 'abc' 'a,b,c' 'Zoë' '12'`
[text]
5* `$text`
`new_text`
2* `?str repr`(`small`)
str(`tame`)
2* f'{`$int`}:{`$float`:`?.2f 8.3e g`}'
f'{`$text`!r:>8}{`$step`:`?03d x +,`}'
f'{`$thing`.n}{`$thing`.x!s:.4}'
f'{`$thing`}'`!__repr__`
('%s/%5.1f' % `pair`)
'{}-{x}'.format(`small`, x=`text`)
2* (`text` + `text`)
(`text` * `?0 2`)
`text`[`?1: ::-1 :3 -2:`]
`text`.`?upper strip title swapcase`()
`text`.replace(`?'a' '1'`, `?'' '€'`)
','.join(str(`@a`) for `@a` in `iter`)
chr(`?97 0x3B1 0x1F600` + `$step` % 9)
type(`any`).__name__
[int]
2* len(`text`)
`text`.`?find count`(`?'a' '1'`)
ord((`text` + 'z')[`?0 -1`])
int(str(`small`))
len(`text`.`?split(',') encode()`)
`$words`.get(`text`, 0)
[float]
float(`?str repr`(`tame`))
[bool]
(`text` `?== < != in` `text`)
`text`.`?isdigit() isalpha() startswith('a')`
[any]
`text`
[new_words]
{}
[statement]
3* `=text` = `text`[-12:]
`=text` += `?'x' 'é'`
2* log.append(`text`[:30])
`$words`[`text`[:2]] = `small`
[[statement]]
for `@a` in `text`[:4]:
    `loop a:text`
[change]
2* `=text` = `?Text('odd') None '€€'`
""",
    "numpy": """
[new_row]
2* np.arange(6, dtype=np.`?float64 float64 float32`) / 4
np.linspace(0, 1, 12)[::`?2 -2`]
`$grid`[`?0 1`]
[new_cells]
np.arange(6, dtype=np.`?int64 int64 int32 uint8`)
[new_grid]
2* np.arange(24.0).reshape(4, 6)
np.ones((6, 4)).T
[index]
3* `$step` % 4
`int` % 4
`?0 -1 2`
`$step` // 40
[float]
4* `$row`[`index`]
3* `$grid`[`index`, `index`]
`$grid`[`index`][`index`]
`$row`.`?sum max`()
(`$row` * `tame`)[`index`]
np.`?sqrt exp`(abs(`tame`) % 5)
np.float64(`float`)
[int]
3* int(`$cells`[`index`])
2* `$cells`[`index`]
`$grid`.shape[`?0 1`]
len(`$row`)
[float_place]
2* `$row`[`index`]
2* `$grid`[`index`, `index`]
[iter]
`$cells`[:3].tolist()
[odd_int]
np.`?int64 int32 uint8 bool_`(`?0 1 100`)
[odd_float]
np.`?float64 float32`(`real`)
[statement]
2* `$cells`[`index`] = `int` % 100
`$cells`[`index`] += `?1 100`
`$row`[1:3] = `tame`
`$grid`[`index`] = `$row` * 0.5
`=row` = `$grid`[`index`]
[[statement]]
2* for `@a` in `$row`:
    `loop a:float`

`@a` = `$grid`
for `@b` in range(`@a`.shape[0]):
    for `@c` in range(2):
        `@a`[`@b`, `@c`] = `tame b:int c:int`
[change]
`=row` = `$row`.astype(np.`?float32 int64`)
`=row` = `?[0.5]*6 np.zeros(2) np.ones((6,2))`
`=grid` = `$grid`.T
`$row`.flags.writeable = False
`$cells`[0] = `odd_int`
""",
}

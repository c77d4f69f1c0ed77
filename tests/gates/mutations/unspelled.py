"""Edits to declarations whose users never spell their names. A checker that filters by name misses these."""

from .variants import Family, decorate, fill, retire, spoil, swap

FOREACH = Family(
    "foreach",
    breaking=[
        *spoil("public Walker GetEnumerator()"),
        *spoil("public bool MoveNext()"),
        *spoil("public Entry Current"),
        *spoil("public Feed GetAsyncEnumerator()"),
        *spoil("public ValueTask<bool> MoveNextAsync()"),
        *spoil("public static IEnumerator<int> GetEnumerator("),
        *fill("bool MoveNext()", "bool $", "Advance()", "MoveNext(int by)"),
        *fill("Entry Current", "$ Current", "object", "Entry?"),
        *fill("Money Current", "$ Current", "object", "Money?"),
        *swap("GetEnumerator(this Period days)", "GetEnumerator(Period days)", "Days(this Period days)"),
        *fill("IEnumerator<string> GetEnumerator", "$ GetEnumerator", "IEnumerator<object>", "IEnumerator<string?>"),
        *fill("IEnumerable<Account> Everything", "$ Everything", "IEnumerable", "IEnumerable<Account?>"),
    ],
    harmless=[
        *decorate("public Walker GetEnumerator()"),
        *decorate("public bool MoveNext()"),
        *decorate("public Feed GetAsyncEnumerator()"),
        *swap("public struct Walker", "public sealed class Walker"),
        *swap("Feed GetAsyncEnumerator()", "Feed GetAsyncEnumerator(CancellationToken token = default)"),
        *swap("IEnumerable<Account> Everything", "ICollection<Account> Everything"),
    ],
)

AWAIT = Family(
    "await",
    breaking=[
        *spoil("public Waiter GetAwaiter()"),
        *spoil("public bool IsCompleted"),
        *spoil("public Money GetResult()"),
        *spoil("public static TaskAwaiter GetAwaiter("),
        *spoil("public ValueTask DisposeAsync()"),
        *fill("Waiter GetAwaiter()", "Waiter $", "Awaiter()", "GetAwaiter(int timeout)", "GetAwaiter<T>()"),
        *swap("bool IsCompleted", "bool IsDone", "object IsCompleted", "static bool IsCompleted"),
        *swap("Money GetResult()", "object GetResult()", "Money? GetResult()", "Money Result()"),
        *swap(" : INotifyCompletion", ""),
        *swap("GetAwaiter(this TimeSpan delay)", "GetAwaiter(TimeSpan delay)", "Wait(this TimeSpan delay)"),
        *swap("ValueTask DisposeAsync()", "int DisposeAsync()", "ValueTask ReleaseAsync()"),
    ],
    harmless=[
        *decorate("public Waiter GetAwaiter()"),
        *decorate("public Money GetResult()"),
        *decorate("public static TaskAwaiter GetAwaiter("),
        *swap("readonly struct Waiter", "sealed class Waiter"),
        *swap("ValueTask DisposeAsync() => default", "Task DisposeAsync() => Task.CompletedTask"),
        *swap("public ValueTask DisposeAsync()", "internal ValueTask DisposeAsync()"),
        *swap("sealed class Lease", "sealed class Lease : IAsyncDisposable"),
    ],
)

_FROM_DECIMAL = "public static implicit operator Money(decimal value)"
_TO_DECIMAL = "public static explicit operator decimal(Money money)"
_FROM_NUMBER = "public static implicit operator AccountId(int number)"
_TO_TEXT = "public static implicit operator string(AccountId id)"
_FROM_DAYS = "public static implicit operator Period((int From, int To) days)"

CONVERSIONS = Family(
    "conversions",
    breaking=[
        *(one for head in (_FROM_DECIMAL, _TO_DECIMAL, _FROM_NUMBER, _TO_TEXT, _FROM_DAYS) for one in retire(head)),
        *fill("implicit operator Money(decimal", "$", "explicit operator Money(decimal", "implicit operator Money(int"),
        *fill("operator AccountId(int", "operator AccountId($", "short", "byte", "ushort"),
        *swap("implicit operator AccountId", "explicit operator AccountId"),
        *swap("implicit operator string", "explicit operator string", "implicit operator string?"),
        *swap("implicit operator Period", "explicit operator Period", "implicit operator Period?"),
        *fill("(int From, int To) days", "($ From, $ To) days", "char"),
    ],
    harmless=[
        *decorate(_FROM_DECIMAL),
        *decorate(_TO_TEXT),
        *decorate(_FROM_DAYS),
        *fill(_TO_DECIMAL, "public static explicit operator $(Money money) => default;\n\n    @", "Guid", "bool"),
        *swap("explicit operator decimal", "implicit operator decimal"),
    ],
)

_PLUS = "public static Money operator +(Money left, Money right)"
_NEGATE = "public static Money operator -(Money value)"
_TIMES = "public static Money operator *(Money value, int times)"
_NEXT = "public static AccountId operator ++(AccountId id)"
_AND = "public static Period operator &(Period left, Period right)"

OPERATORS = Family(
    "operators",
    breaking=[
        *(one for head in (_PLUS, _NEGATE, _TIMES, _NEXT, _AND) for one in retire(head)),
        *fill("operator +(", "operator $(", "-", "/", "|"),
        *fill("operator -(", "operator $(", "~", "!"),
        *fill("operator *(", "operator $(", "/", "<<"),
        *swap("operator ++(", "operator --("),
        *fill("operator &(", "operator $(", "|", "^"),
        *fill("public static bool operator >(", "[$] @", "Obsolete"),
        *spoil("public Entry this[int index]"),
        *swap("Account this[AccountId id]", "Account? this[AccountId id]"),
    ],
    harmless=[
        *decorate(_PLUS),
        *decorate(_NEXT),
        *swap("int times)", "long times)", "decimal times)"),
        *fill(_NEGATE, "public static Money operator $(Money value, int by) => value;\n\n    @", "/", "%"),
        *fill("public static bool operator <(", "[$] @", "Obsolete"),
        *swap("public Entry this[", "internal Entry this["),
    ],
)

_SPLIT_MONEY = "public void Deconstruct(out decimal value, out Currency unit)"
_SPLIT_ENTRY = "public void Deconstruct(out AccountId target, out Money value, out string memo)"
_SPLIT_PERIOD = "public static void Deconstruct(this Period span, out int from, out int to)"

DECONSTRUCTION = Family(
    "deconstruction",
    breaking=[
        *(one for head in (_SPLIT_MONEY, _SPLIT_ENTRY, _SPLIT_PERIOD) for one in spoil(head)),
        *(
            one
            for head in (_SPLIT_MONEY, _SPLIT_ENTRY, _SPLIT_PERIOD)
            for one in swap(head, head.replace("Deconstruct", "Split"), head.replace(")", ", int more)"))
        ),
        *fill("out decimal value", "out $ value", "object", "decimal?"),
        *fill("out Currency unit", "out $ unit", "object", "Currency?"),
        *fill("out string memo", "out $ memo", "object", "string?"),
        *fill("out int from", "out $ from", "long", "int?"),
        *swap("(this Period span", "(Period span"),
        *swap("string Country)", 'string Country, string City = "")'),
        *swap("Party(string Title", "Party(object Title"),
    ],
    harmless=[
        *decorate(_SPLIT_MONEY),
        *decorate(_SPLIT_ENTRY),
        *decorate(_SPLIT_PERIOD),
        *fill(_SPLIT_ENTRY, "public void Deconstruct(out $ a, out $ b) => a = b = 0;\n\n    @", "int", "long"),
        *swap("string Country)", "string Region)"),
    ],
)

_IN_CORE = "global using static System.Math;"
_IN_REPORTS = "global using Ledger.Core.Sugar;"
_IN_CLI = "global using static System.Console;"

GLOBAL_USINGS = Family(
    "global usings",
    breaking=[
        *swap("global using System.Collections;", "", "using System.Collections;"),
        *swap("global using System.Runtime.CompilerServices;", "using System.Runtime.CompilerServices;"),
        *swap("global using System.Text;", ""),
        *swap("global using System.Text.RegularExpressions;", ""),
        *swap("global using System.Text.Json.Serialization;", ""),
        *swap("global using Ledger.Reports;", "", "using Ledger.Reports;"),
        *swap("global using static Ledger.Core.Limits;", ""),
        *swap(_IN_CORE, "", "global using static System.MathF;"),
        *swap(_IN_REPORTS, ""),
        *swap(_IN_CLI, "", "global using static System.Diagnostics.Debug;"),
        *fill("Quantity = System.Int32", "Quantity = System.$", "Int64", "Int16", "String"),
        *fill("Cents = System.Int64", "Cents = System.$", "Int32", "UInt64"),
        *swap("Currency, decimal>", "Currency, double>", "Side, decimal>"),
        *fill(_IN_CORE, "@\nglobal using $ = System.Version;", "Task", "Unsafe", "Enumerable"),
        *fill(_IN_REPORTS, "@\nglobal using $ = System.Version;", "Packing", "Lease", "EventArgs"),
        *fill(_IN_CLI, "@\nglobal using static System.Diagnostics.$;", "Debug", "Trace"),
    ],
    harmless=[
        *fill(_IN_CORE, "@\nglobal using $;", "System.Buffers", "System.Globalization", "Moment = System.DateTime"),
        *fill(_IN_REPORTS, "@\nglobal using $;", "System.Numerics", "static System.Math"),
        *fill(_IN_CLI, "@\nglobal using $;", "Ledger.Core.Sugar", "System.Text"),
        *fill("Cents = System.Int64", "Cents = System.$", "Decimal", "Double"),
    ],
)

FAMILIES = [FOREACH, AWAIT, CONVERSIONS, OPERATORS, DECONSTRUCTION, GLOBAL_USINGS]

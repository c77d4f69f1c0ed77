using System.Text.RegularExpressions;

namespace Fuse.Host.Repairing;

internal static class Spelling
{
    private static readonly Regex WordStart = new(@"(?<=[\p{Ll}\d])(?=\p{Lu})");

    /// <summary>
    /// How unlikely it is that one name was typed for another; <see cref="double.MaxValue"/> if it was not.
    /// </summary>
    public static double Distance(string typed, string real)
    {
        var (shorter, longer) = typed.Length < real.Length ? (typed, real) : (real, typed);
        var allowed = Math.Clamp(typed.Length / 3, shorter.Length > 3 ? 2 : 1, 4);
        var slips = longer.Length - shorter.Length > allowed ? double.MaxValue : Slips(typed, real);
        // A dropped or added word, as in Save and SaveAsync.
        var isPart = shorter.Length >= 3
            && (longer.StartsWith(shorter, StringComparison.OrdinalIgnoreCase)
                || longer.EndsWith(shorter, StringComparison.OrdinalIgnoreCase));
        var lengthening = (longer.Length - shorter.Length) / 100.0;
        var byWords = longer == shorter + "Async" ? 0.9
            : IsAbbreviation(typed, real) ? 1.2 + lengthening
            : isPart ? 2.5 + lengthening
            : double.MaxValue;
        return Math.Min(slips < allowed + 1 ? slips : double.MaxValue, byWords);
    }

    /// <summary>Whether both have the same words, some of them cut short, as MaxLength and MaximumLength do.</summary>
    private static bool IsAbbreviation(string typed, string real)
    {
        static bool Begins(string word, string start) =>
            word.StartsWith(start, StringComparison.OrdinalIgnoreCase) && start.Length >= Math.Min(3, word.Length);
        var (written, meant) = (WordStart.Split(typed), WordStart.Split(real));
        return written.Length > 1 && written.Length == meant.Length
            && written.Zip(meant).All(pair => Begins(pair.First, pair.Second) || Begins(pair.Second, pair.First));
    }

    /// <summary>Insertions, deletions, replacements and swaps; another letter case counts for less.</summary>
    private static double Slips(string a, string b)
    {
        var cost = new double[a.Length + 1, b.Length + 1];
        for (var i = 0; i <= a.Length; i++)
        {
            for (var j = 0; j <= b.Length; j++)
            {
                cost[i, j] = i == 0 || j == 0 ? i + j : Math.Min(
                    Math.Min(cost[i - 1, j], cost[i, j - 1]) + 1,
                    cost[i - 1, j - 1]
                        + (a[i - 1] == b[j - 1] ? 0
                            : char.ToLowerInvariant(a[i - 1]) == char.ToLowerInvariant(b[j - 1]) ? 0.2
                            : 1.05));
                if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                {
                    cost[i, j] = Math.Min(cost[i, j], cost[i - 2, j - 2] + 0.95);
                }
            }
        }

        return cost[a.Length, b.Length];
    }
}

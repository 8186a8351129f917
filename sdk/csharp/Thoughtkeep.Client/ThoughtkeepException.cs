namespace Thoughtkeep;

/// <summary>The server refused or failed. The message names the cause and the remedy.</summary>
public sealed class ThoughtkeepException(int status, string code, string detail, TimeSpan retryAfter)
    : Exception(detail)
{
    public int Status { get; } = status;

    /// <summary>Stays the same from release to release.</summary>
    public string Code { get; } = code;

    public TimeSpan RetryAfter { get; } = retryAfter;
}

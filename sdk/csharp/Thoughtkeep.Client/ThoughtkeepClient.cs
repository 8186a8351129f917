using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Thoughtkeep;

/// <summary>A server and a key, with a method for each of Thoughtkeep's JSON routes.</summary>
public sealed partial class ThoughtkeepClient(string url, string apiKey, HttpClient? http = null)
{
    private const double FirstPauseSeconds = 0.25;
    private const double LongestPauseSeconds = 60;
    private static readonly HttpClient Shared = new() { Timeout = TimeSpan.FromSeconds(60) };

    /// <summary>Further tries of a read or a capture if the network or the server fails.</summary>
    public int Retries { get; init; } = 4;

    /// <summary>The JSON reply of any route.</summary>
    public async Task<TReply> CallAsync<TReply>(
        HttpMethod method, string path, object? body, object? query, CancellationToken cancellation) =>
        JsonSerializer.Deserialize<TReply>(
            await CallAsync(method, path, body, query, cancellation).ConfigureAwait(false))!;

    private async Task<string> CallAsync(
        HttpMethod method, string path, object? body, object? query, CancellationToken cancellation)
    {
        var json = body is null ? null : JsonSerializer.Serialize(Identified(body));
        var address = url.TrimEnd('/') + path + QueryString(query);
        var retries = method == HttpMethod.Get || body is Types.Draft or Types.Batch ? Retries : 0;
        for (var attempt = 0; ; attempt++)
        {
            try
            {
                return await SendAsync(method, address, json, cancellation).ConfigureAwait(false);
            }
            catch (Exception error) when (attempt < retries && MayPass(error))
            {
                var asked = (error as ThoughtkeepException)?.RetryAfter.TotalSeconds ?? 0;
                var pause = Math.Min(Math.Max(FirstPauseSeconds * Math.Pow(2, attempt), asked), LongestPauseSeconds);
                await Task.Delay(TimeSpan.FromSeconds(pause), cancellation).ConfigureAwait(false);
            }
        }
    }

    private async Task<string> SendAsync(
        HttpMethod method, string address, string? json, CancellationToken cancellation)
    {
        using var request = new HttpRequestMessage(method, address);
        request.Headers.Authorization = new("Bearer", apiKey);
        request.Content = json is null ? null : new StringContent(json, Encoding.UTF8, "application/json");
        using var reply = await (http ?? Shared).SendAsync(request, cancellation).ConfigureAwait(false);
        var text = await reply.Content.ReadAsStringAsync(cancellation).ConfigureAwait(false);
        if (reply.IsSuccessStatusCode) return text;
        // A proxy in between answers in a form of its own.
        var ours = reply.Content.Headers.ContentType?.MediaType == "application/problem+json";
        var problem = ours ? JsonNode.Parse(text) : null;
        throw new ThoughtkeepException(
            (int)reply.StatusCode,
            (string?)problem?["code"] ?? "http_error",
            (string?)problem?["detail"] ?? reply.StatusCode.ToString(),
            reply.Headers.RetryAfter?.Delta ?? TimeSpan.Zero);
    }

    private static bool MayPass(Exception error) =>
        error is HttpRequestException
            or TaskCanceledException { InnerException: TimeoutException }
            or ThoughtkeepException { Status: 429 or 502 or 503 or 504 };

    /// <summary>Gives each thought a client id, by which the server knows a second try from a second thought.</summary>
    private static object Identified(object body) => body switch
    {
        Types.Draft draft => draft with { ClientId = draft.ClientId ?? Guid.NewGuid().ToString() },
        Types.Batch batch => batch with { Thoughts = [.. batch.Thoughts.Select(Identified).Cast<Types.Draft>()] },
        _ => body,
    };

    private static string QueryString(object? query)
    {
        var pairs =
            from field in JsonSerializer.SerializeToNode(query)?.AsObject() ?? []
            from value in field.Value is JsonArray values ? values.ToArray() : [field.Value]
            where value is not null
            select $"{field.Key}={Segment(value)}";
        return string.Join('&', pairs) is { Length: > 0 } joined ? $"?{joined}" : "";
    }

    private static string Segment(object value) => Uri.EscapeDataString($"{value}");
}

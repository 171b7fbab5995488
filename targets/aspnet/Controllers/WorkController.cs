using Microsoft.AspNetCore.Mvc;

namespace AspNetTarget.Controllers;

[ApiController]
public sealed class WorkController : ControllerBase
{
    private static readonly WholeNumber Term = new(Max: 40);
    private static readonly WholeNumber Limit = new(Max: 100_000);
    private static readonly WholeNumber Milliseconds = new(Max: 10_000);

    [HttpGet("fibonacci/{text}")]
    public IActionResult GetFibonacci(string? text) =>
        Term.TryParse(text, out var n)
            ? Ok(new { n, value = Arithmetic.Fibonacci(n) })
            : Term.Refusal();

    [HttpGet("primes/{text}")]
    public IActionResult GetPrimes(string? text) =>
        Limit.TryParse(text, out var limit) ? Ok(Arithmetic.PrimesUpTo(limit)) : Limit.Refusal();

    [HttpGet("delay/{text}")]
    public async Task<IActionResult> GetDelay(string? text)
    {
        if (!Milliseconds.TryParse(text, out var ms))
        {
            return Milliseconds.Refusal();
        }
        await Task.Delay(ms);
        return Ok(new { ms });
    }
}

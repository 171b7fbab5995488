namespace AspNetTarget;

/// <summary>Slow on purpose: this is the studies' CPU work, and every target does the same.</summary>
public static class Arithmetic
{
    public static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    public static List<int> PrimesUpTo(int limit)
    {
        List<int> primes = limit >= 2 ? [2] : [];
        for (var candidate = 3; candidate <= limit; candidate += 2)
        {
            if (IsPrime(candidate))
            {
                primes.Add(candidate);
            }
        }
        return primes;
    }

    private static bool IsPrime(int candidate)
    {
        for (var divisor = 2; divisor < candidate; divisor++)
        {
            if (candidate % divisor == 0)
            {
                return false;
            }
        }
        return true;
    }
}

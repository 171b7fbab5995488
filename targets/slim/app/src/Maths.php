<?php

declare(strict_types=1);

namespace Stackmeter;

/** The studies' CPU work, slow on purpose. */
final class Maths
{
    public static function fibonacci(int $n): int
    {
        return $n < 2 ? $n : self::fibonacci($n - 1) + self::fibonacci($n - 2);
    }

    /** @return list<int> */
    public static function primes(int $limit): array
    {
        $primes = $limit >= 2 ? [2] : [];
        for ($candidate = 3; $candidate <= $limit; $candidate += 2) {
            if (self::isPrime($candidate)) {
                $primes[] = $candidate;
            }
        }
        return $primes;
    }

    private static function isPrime(int $candidate): bool
    {
        for ($divisor = 2; $divisor < $candidate; $divisor++) {
            if ($candidate % $divisor === 0) {
                return false;
            }
        }
        return true;
    }
}

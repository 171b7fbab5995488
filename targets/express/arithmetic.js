// Both are slow on purpose: they are the studies' CPU work, and every target does the same.

/**
 * @param {number} n
 * @returns {number}
 */
export function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/** @param {number} limit */
export function primesUpTo(limit) {
  const primes = limit >= 2 ? [2] : [];
  for (let candidate = 3; candidate <= limit; candidate += 2) {
    if (isPrime(candidate)) primes.push(candidate);
  }
  return primes;
}

/** @param {number} candidate */
function isPrime(candidate) {
  for (let divisor = 2; divisor < candidate; divisor++) {
    if (candidate % divisor === 0) return false;
  }
  return true;
}

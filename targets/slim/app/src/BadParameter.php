<?php

declare(strict_types=1);

namespace Stackmeter;

use InvalidArgumentException;

/** The client's mistake, answered with 400. */
final class BadParameter extends InvalidArgumentException
{
}

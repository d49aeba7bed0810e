# SPDX-License-Identifier: GPL-2.0
project('consumer', 'c')

executable('consumer', 'consumer.c',
  dependencies: [dependency('msgq', version: '>=0.1'), dependency('msgq-uring')])

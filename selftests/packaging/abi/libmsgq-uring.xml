<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libmsgq-uring.so.0'>
  <elf-function-symbols>
    <elf-symbol name='msgq_uring_attach' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_uring_cancel' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_uring_detach' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_uring_prep_port_send' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_uring_prep_send' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_uring_queue' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_uring_raw' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_uring_submit' version='MSGQ_URING_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='lib/uring/ring.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <pointer-type-def type-id='4ccee062' size-in-bits='64' id='34983ee0'/>
    <pointer-type-def type-id='770e1b03' size-in-bits='64' id='6eec3b03'/>
    <pointer-type-def type-id='6eec3b03' size-in-bits='64' id='c6e1218b'/>
    <class-decl name='msgq_handler' is-struct='yes' visibility='default' is-declaration-only='yes' id='4ccee062'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='msgq_uring_attach' mangled-name='msgq_uring_attach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_attach@@MSGQ_URING_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='f0981eeb' name='entries'/>
      <parameter type-id='c6e1218b' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_uring_detach' mangled-name='msgq_uring_detach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_detach@@MSGQ_URING_0.1'>
      <parameter type-id='6eec3b03' name='ring'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_uring_raw' mangled-name='msgq_uring_raw' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_raw@@MSGQ_URING_0.1'>
      <parameter type-id='6eec3b03' name='ring'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='msgq_uring' is-struct='yes' visibility='default' is-declaration-only='yes' id='770e1b03'/>
  </abi-instr>
  <abi-instr address-size='64' path='lib/uring/send.c' language='LANG_C11'>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='msgq_letter' size-in-bits='192' is-struct='yes' visibility='default' id='235f6d06'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='what' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='arg1' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='arg2' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='msgq_msg' size-in-bits='384' is-struct='yes' visibility='default' id='ff0560ef'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='what' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='arg1' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='arg2' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='callback' type-id='4077e2c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='token' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='release' type-id='4077e2c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='msgq_uring_request' size-in-bits='1728' is-struct='yes' visibility='default' id='b854e52d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='complete' type-id='475b93ee' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='release' type-id='4077e2c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='send' type-id='b316cf0d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='msgq_fn' type-id='c5c76c9c' id='3d3f8f79'/>
    <typedef-decl name='msgq_uring_fn' type-id='1f4cd8fb' id='fa12c013'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eec' id='848d0938'/>
    </array-type-def>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='235f6d06' const='yes' id='70d44ef9'/>
    <pointer-type-def type-id='70d44ef9' size-in-bits='64' id='71381629'/>
    <qualified-type-def type-id='ff0560ef' const='yes' id='4ac603fe'/>
    <pointer-type-def type-id='4ac603fe' size-in-bits='64' id='89b806bc'/>
    <pointer-type-def type-id='3d3f8f79' size-in-bits='64' id='4077e2c4'/>
    <pointer-type-def type-id='fa12c013' size-in-bits='64' id='475b93ee'/>
    <pointer-type-def type-id='b854e52d' size-in-bits='64' id='29cfd70d'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='msgq_handler' is-struct='yes' visibility='default' is-declaration-only='yes' id='4ccee063'/>
    <function-decl name='msgq_uring_prep_send' mangled-name='msgq_uring_prep_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_prep_send@@MSGQ_URING_0.1'>
      <parameter type-id='29cfd70d' name='request'/>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <parameter type-id='9da381c4' name='delay'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_uring_prep_port_send' mangled-name='msgq_uring_prep_port_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_prep_port_send@@MSGQ_URING_0.1'>
      <parameter type-id='29cfd70d' name='request'/>
      <parameter type-id='95e97e5e' name='port'/>
      <parameter type-id='71381629' name='letter'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='1f4cd8fb'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f0981eeb'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='lib/uring/submit.c' language='LANG_C11'>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <qualified-type-def type-id='b854e52d' const='yes' id='5840083c'/>
    <pointer-type-def type-id='5840083c' size-in-bits='64' id='02ccbaa2'/>
    <function-decl name='msgq_uring_queue' mangled-name='msgq_uring_queue' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_queue@@MSGQ_URING_0.1'>
      <parameter type-id='6eec3b03' name='ring'/>
      <parameter type-id='02ccbaa2' name='requests'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_uring_submit' mangled-name='msgq_uring_submit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_submit@@MSGQ_URING_0.1'>
      <parameter type-id='6eec3b03' name='ring'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_uring_cancel' mangled-name='msgq_uring_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_uring_cancel@@MSGQ_URING_0.1'>
      <parameter type-id='6eec3b03' name='ring'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>

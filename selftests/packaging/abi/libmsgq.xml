<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libmsgq.so.0'>
  <elf-function-symbols>
    <elf-symbol name='msgq_barrier_post' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_barrier_remove' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_current_info' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_execute_or_send' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_fd_add' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_fd_remove' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_flush_add' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_flush_remove' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_context' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_create' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_destroy' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_dump' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_looper' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_ref' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_unref' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_handler_wait' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_has' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_idle_add' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_idle_remove' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_advance' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_current' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_destroy' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_dump' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_engine' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_fd' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_is_current' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_is_idle' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_is_polling' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_is_quitting' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_loop' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_main' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_next_due' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_now' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_pending' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_poll_once' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_prepare' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_quit' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_quit_safely' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_ref' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_start' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_tid' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_unref' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_looper_wake' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_notify_room' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_observer_add' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_observer_remove' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_port_open' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_port_send' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_port_send_batch' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_post' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_post_delayed' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_raw_enqueue' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_remove' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_run_sync' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_send' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_send_at' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_send_at_front' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_send_delayed' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_send_periodic' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_set_work_source' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_take_data' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_wait_room' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='msgq_work_source' version='MSGQ_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='lib/barrier.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <pointer-type-def type-id='4ccee062' size-in-bits='64' id='34983ee0'/>
    <function-decl name='msgq_barrier_post' mangled-name='msgq_barrier_post' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_barrier_post@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='msgq_barrier_remove' mangled-name='msgq_barrier_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_barrier_remove@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='9da381c4' name='token'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <class-decl name='msgq_handler' is-struct='yes' visibility='default' is-declaration-only='yes' id='4ccee062'/>
  </abi-instr>
  <abi-instr address-size='64' path='lib/busy.c' language='LANG_C11'>
    <function-decl name='msgq_handler_wait' mangled-name='msgq_handler_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_wait@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='9da381c4' name='timeout'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/dispatch.c' language='LANG_C11'>
    <class-decl name='msgq_info' size-in-bits='256' is-struct='yes' visibility='default' id='2868f6a2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='when' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='period' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='source' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='handler' type-id='34983ee0' visibility='default'/>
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
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='msgq_fn' type-id='c5c76c9c' id='3d3f8f79'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='ff0560ef' const='yes' id='4ac603fe'/>
    <pointer-type-def type-id='4ac603fe' size-in-bits='64' id='89b806bc'/>
    <pointer-type-def type-id='3d3f8f79' size-in-bits='64' id='4077e2c4'/>
    <pointer-type-def type-id='2868f6a2' size-in-bits='64' id='3156f150'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='msgq_execute_or_send' mangled-name='msgq_execute_or_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_execute_or_send@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_take_data' mangled-name='msgq_take_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_take_data@@MSGQ_0.1'>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='msgq_current_info' mangled-name='msgq_current_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_current_info@@MSGQ_0.1'>
      <parameter type-id='3156f150' name='info'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='lib/frame.c' language='LANG_C11'>
    <function-decl name='msgq_set_work_source' mangled-name='msgq_set_work_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_set_work_source@@MSGQ_0.1'>
      <parameter type-id='3ff5601b' name='source'/>
      <return type-id='3ff5601b'/>
    </function-decl>
    <function-decl name='msgq_work_source' mangled-name='msgq_work_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_work_source@@MSGQ_0.1'>
      <return type-id='3ff5601b'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/handler.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <class-decl name='msgq_handler_opts' size-in-bits='448' is-struct='yes' visibility='default' id='9152b515'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='intercept' type-id='bdd17905' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='handle' type-id='fa4c43df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='release' type-id='4077e2c4' visibility='default'/>
      </data-member>
    </class-decl>
    <pointer-type-def type-id='fbb1e871' size-in-bits='64' id='bdd17905'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='4ccee062' const='yes' id='abbb144f'/>
    <pointer-type-def type-id='abbb144f' size-in-bits='64' id='bc811aff'/>
    <qualified-type-def type-id='9152b515' const='yes' id='5e5d154e'/>
    <pointer-type-def type-id='5e5d154e' size-in-bits='64' id='f088ac6c'/>
    <pointer-type-def type-id='34983ee0' size-in-bits='64' id='95aad7fe'/>
    <pointer-type-def type-id='1a9fbaff' size-in-bits='64' id='61a88da7'/>
    <pointer-type-def type-id='80cf2143' size-in-bits='64' id='fa4c43df'/>
    <function-decl name='msgq_handler_create' mangled-name='msgq_handler_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_create@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <parameter type-id='f088ac6c' name='user_opts'/>
      <parameter type-id='95aad7fe' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_handler_destroy' mangled-name='msgq_handler_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_destroy@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_handler_ref' mangled-name='msgq_handler_ref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_ref@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <return type-id='34983ee0'/>
    </function-decl>
    <function-decl name='msgq_handler_unref' mangled-name='msgq_handler_unref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_unref@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='msgq_handler_looper' mangled-name='msgq_handler_looper' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_looper@@MSGQ_0.1'>
      <parameter type-id='bc811aff' name='handler'/>
      <return type-id='61a88da7'/>
    </function-decl>
    <function-decl name='msgq_handler_context' mangled-name='msgq_handler_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_context@@MSGQ_0.1'>
      <parameter type-id='bc811aff' name='handler'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <class-decl name='msgq_looper' is-struct='yes' visibility='default' is-declaration-only='yes' id='1a9fbaff'/>
    <function-type size-in-bits='64' id='fbb1e871'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='89b806bc'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='80cf2143'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='89b806bc'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='lib/host.c' language='LANG_C11'>
    <function-decl name='msgq_looper_fd' mangled-name='msgq_looper_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_fd@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_wake' mangled-name='msgq_looper_wake' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_wake@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/idle.c' language='LANG_C11'>
    <typedef-decl name='msgq_idle_fn' type-id='9b3b543e' id='15c45c44'/>
    <pointer-type-def type-id='15c45c44' size-in-bits='64' id='da2e9c51'/>
    <function-decl name='msgq_idle_add' mangled-name='msgq_idle_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_idle_add@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='da2e9c51' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_idle_remove' mangled-name='msgq_idle_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_idle_remove@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='da2e9c51' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_flush_add' mangled-name='msgq_flush_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_flush_add@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='4077e2c4' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_flush_remove' mangled-name='msgq_flush_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_flush_remove@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='4077e2c4' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='9b3b543e'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='lib/loop.c' language='LANG_C11'>
    <function-decl name='msgq_looper_loop' mangled-name='msgq_looper_loop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_loop@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_poll_once' mangled-name='msgq_looper_poll_once' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_poll_once@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <parameter type-id='9da381c4' name='timeout'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_advance' mangled-name='msgq_looper_advance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_advance@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <parameter type-id='9da381c4' name='by'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/looper.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='448' id='6093ff7c'>
      <subrange length='56' type-id='f0981eec' id='f8137894'/>
    </array-type-def>
    <class-decl name='msgq_looper_opts' size-in-bits='512' is-struct='yes' visibility='default' id='76a1a81e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='engine' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='max_pending' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='attr' type-id='540db505' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='on_start' type-id='4077e2c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='on_exit' type-id='4077e2c4' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='pthread_attr_t' type-id='b63afacd' id='7d8569fd'/>
    <union-decl name='pthread_attr_t' size-in-bits='448' visibility='default' id='b63afacd'>
      <data-member access='public'>
        <var-decl name='__size' type-id='6093ff7c' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='__align' type-id='95e97e5f' visibility='default'/>
      </data-member>
    </union-decl>
    <qualified-type-def type-id='76a1a81e' const='yes' id='51dddc8f'/>
    <pointer-type-def type-id='51dddc8f' size-in-bits='64' id='854257bf'/>
    <qualified-type-def type-id='7d8569fd' const='yes' id='e06dee2d'/>
    <pointer-type-def type-id='e06dee2d' size-in-bits='64' id='540db505'/>
    <pointer-type-def type-id='61a88da7' size-in-bits='64' id='4956d4f7'/>
    <function-decl name='msgq_looper_ref' mangled-name='msgq_looper_ref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_ref@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='61a88da7'/>
    </function-decl>
    <function-decl name='msgq_looper_unref' mangled-name='msgq_looper_unref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_unref@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='msgq_looper_prepare' mangled-name='msgq_looper_prepare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_prepare@@MSGQ_0.1'>
      <parameter type-id='854257bf' name='user_opts'/>
      <parameter type-id='4956d4f7' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_destroy' mangled-name='msgq_looper_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_destroy@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_quit' mangled-name='msgq_looper_quit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_quit@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_quit_safely' mangled-name='msgq_looper_quit_safely' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_quit_safely@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_current' mangled-name='msgq_looper_current' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_current@@MSGQ_0.1'>
      <return type-id='61a88da7'/>
    </function-decl>
    <function-decl name='msgq_looper_main' mangled-name='msgq_looper_main' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_main@@MSGQ_0.1'>
      <return type-id='61a88da7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/match.c' language='LANG_C11'>
    <function-decl name='msgq_remove' mangled-name='msgq_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_remove@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='like'/>
      <parameter type-id='f0981eeb' name='by'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_has' mangled-name='msgq_has' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_has@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='like'/>
      <parameter type-id='f0981eeb' name='by'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/observe.c' language='LANG_C11'>
    <enum-decl name='msgq_slow' id='93025d60'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='MSGQ_SLOW_DISPATCH' value='1'/>
      <enumerator name='MSGQ_SLOW_DELIVERY' value='2'/>
      <enumerator name='MSGQ_SLOW_DRAINED' value='3'/>
    </enum-decl>
    <class-decl name='msgq_event' size-in-bits='448' is-struct='yes' visibility='default' id='86c58216'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='when' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='fd' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='handler' type-id='34983ee0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='msg' type-id='89b806bc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='function' type-id='953b12f8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='msgq_observer_opts' size-in-bits='512' is-struct='yes' visibility='default' id='afb2da5f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='begin' type-id='513a42a4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end' type-id='513a42a4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='slow' type-id='1dbb359d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='slow_dispatch' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='slow_delivery' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <qualified-type-def type-id='86c58216' const='yes' id='446654c3'/>
    <pointer-type-def type-id='446654c3' size-in-bits='64' id='9617aacb'/>
    <qualified-type-def type-id='afb2da5f' const='yes' id='c5ce22ba'/>
    <pointer-type-def type-id='c5ce22ba' size-in-bits='64' id='f38068b0'/>
    <pointer-type-def type-id='ee076206' size-in-bits='64' id='953b12f8'/>
    <pointer-type-def type-id='d10c74f2' size-in-bits='64' id='513a42a4'/>
    <pointer-type-def type-id='b60f8df9' size-in-bits='64' id='1dbb359d'/>
    <function-decl name='msgq_observer_add' mangled-name='msgq_observer_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_observer_add@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='f38068b0' name='opts'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='msgq_observer_remove' mangled-name='msgq_observer_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_observer_remove@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='9da381c4' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d10c74f2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9617aacb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='b60f8df9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9617aacb'/>
      <parameter type-id='93025d60'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='lib/periodic.c' language='LANG_C11'>
    <function-decl name='msgq_send_periodic' mangled-name='msgq_send_periodic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_send_periodic@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <parameter type-id='9da381c4' name='delay'/>
      <parameter type-id='9da381c4' name='period'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/port.c' language='LANG_C11'>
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
    <class-decl name='msgq_port_opts' size-in-bits='320' is-struct='yes' visibility='default' id='5178e05c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='token' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='max_messages' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='max_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='write_what' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='hangup_what' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='235f6d06' const='yes' id='70d44ef9'/>
    <pointer-type-def type-id='70d44ef9' size-in-bits='64' id='71381629'/>
    <qualified-type-def type-id='5178e05c' const='yes' id='388d297d'/>
    <pointer-type-def type-id='388d297d' size-in-bits='64' id='5d3813f5'/>
    <function-decl name='msgq_port_open' mangled-name='msgq_port_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_port_open@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='5d3813f5' name='user_opts'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_port_send_batch' mangled-name='msgq_port_send_batch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_port_send_batch@@MSGQ_0.1'>
      <parameter type-id='95e97e5e' name='port'/>
      <parameter type-id='71381629' name='letters'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_port_send' mangled-name='msgq_port_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_port_send@@MSGQ_0.1'>
      <parameter type-id='95e97e5e' name='port'/>
      <parameter type-id='71381629' name='letter'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_raw_enqueue' mangled-name='msgq_raw_enqueue' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_raw_enqueue@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <parameter type-id='9da381c4' name='delay'/>
      <parameter type-id='eaa32e2f' name='arg'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/print.c' language='LANG_C11'>
    <function-decl name='msgq_looper_dump' mangled-name='msgq_looper_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_dump@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_handler_dump' mangled-name='msgq_handler_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_handler_dump@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/query.c' language='LANG_C11'>
    <enum-decl name='msgq_engine' id='4e1bfd73'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='MSGQ_ENGINE_AUTO' value='0'/>
      <enumerator name='MSGQ_ENGINE_KERNEL' value='1'/>
      <enumerator name='MSGQ_ENGINE_EMBEDDED' value='2'/>
    </enum-decl>
    <qualified-type-def type-id='1a9fbaff' const='yes' id='c776c97c'/>
    <pointer-type-def type-id='c776c97c' size-in-bits='64' id='55fef262'/>
    <function-decl name='msgq_looper_is_idle' mangled-name='msgq_looper_is_idle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_is_idle@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_is_quitting' mangled-name='msgq_looper_is_quitting' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_is_quitting@@MSGQ_0.1'>
      <parameter type-id='55fef262' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_is_current' mangled-name='msgq_looper_is_current' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_is_current@@MSGQ_0.1'>
      <parameter type-id='55fef262' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_is_polling' mangled-name='msgq_looper_is_polling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_is_polling@@MSGQ_0.1'>
      <parameter type-id='55fef262' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_pending' mangled-name='msgq_looper_pending' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_pending@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_next_due' mangled-name='msgq_looper_next_due' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_next_due@@MSGQ_0.1'>
      <parameter type-id='61a88da7' name='looper'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='msgq_looper_tid' mangled-name='msgq_looper_tid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_tid@@MSGQ_0.1'>
      <parameter type-id='55fef262' name='looper'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_looper_engine' mangled-name='msgq_looper_engine' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_engine@@MSGQ_0.1'>
      <parameter type-id='55fef262' name='looper'/>
      <return type-id='4e1bfd73'/>
    </function-decl>
    <function-decl name='msgq_looper_now' mangled-name='msgq_looper_now' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_now@@MSGQ_0.1'>
      <parameter type-id='55fef262' name='looper'/>
      <return type-id='9da381c4'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/room.c' language='LANG_C11'>
    <function-decl name='msgq_notify_room' mangled-name='msgq_notify_room' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_notify_room@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='4077e2c4' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_wait_room' mangled-name='msgq_wait_room' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_wait_room@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='9da381c4' name='timeout'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/send.c' language='LANG_C11'>
    <function-decl name='msgq_send' mangled-name='msgq_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_send@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_send_delayed' mangled-name='msgq_send_delayed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_send_delayed@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <parameter type-id='9da381c4' name='delay'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_post' mangled-name='msgq_post' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_post@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='4077e2c4' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_post_delayed' mangled-name='msgq_post_delayed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_post_delayed@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='4077e2c4' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <parameter type-id='9da381c4' name='delay'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_send_at' mangled-name='msgq_send_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_send_at@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <parameter type-id='9da381c4' name='when'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_send_at_front' mangled-name='msgq_send_at_front' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_send_at_front@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='89b806bc' name='msg'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/start.c' language='LANG_C11'>
    <function-decl name='msgq_looper_start' mangled-name='msgq_looper_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_looper_start@@MSGQ_0.1'>
      <parameter type-id='854257bf' name='opts'/>
      <parameter type-id='4956d4f7' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/sync.c' language='LANG_C11'>
    <function-decl name='msgq_run_sync' mangled-name='msgq_run_sync' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_run_sync@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='4077e2c4' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <parameter type-id='9da381c4' name='timeout'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lib/watch.c' language='LANG_C11'>
    <typedef-decl name='msgq_fd_fn' type-id='e2bb8395' id='bacb0e60'/>
    <pointer-type-def type-id='bacb0e60' size-in-bits='64' id='981a6c0d'/>
    <function-decl name='msgq_fd_add' mangled-name='msgq_fd_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_fd_add@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='95e97e5e' name='fd'/>
      <parameter type-id='f0981eeb' name='events'/>
      <parameter type-id='981a6c0d' name='callback'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='msgq_fd_remove' mangled-name='msgq_fd_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='msgq_fd_remove@@MSGQ_0.1'>
      <parameter type-id='34983ee0' name='handler'/>
      <parameter type-id='95e97e5e' name='fd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='e2bb8395'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f0981eeb'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='f0981eeb'/>
    </function-type>
  </abi-instr>
</abi-corpus>
